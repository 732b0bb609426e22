package activity

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"gopkg.in/natefinch/lumberjack.v2"

	"patchbay/proxy/record"
)

// The history is a record on each line, in a file of at most historyMegabytes and
// the one before it. A later line for a request replaces an earlier one.
const (
	historyName      = "requests.v1"
	historyMegabytes = 1
)

// History keeps the latest requests on disk. It is safe for concurrent use.
type History struct{ file lumberjack.Logger }

// OpenHistory starts writing to the history in folder.
func OpenHistory(folder string) *History {
	_ = os.MkdirAll(folder, 0o700) // Otherwise lumberjack makes it readable by others. Save reports a failure.
	return &History{lumberjack.Logger{Filename: filepath.Join(folder, historyName+".jsonl"), MaxSize: historyMegabytes, MaxBackups: 1}}
}

// Save adds a state of a request. The first state is worth saving as well as the
// last, so that the id of a request that a crash cuts short is not given again.
func (h *History) Save(r record.Record) error {
	text, err := json.Marshal(r, JSON())
	if err == nil {
		// The newline comes first, to end whatever a killed process left half written.
		_, err = h.file.Write(append([]byte{'\n'}, text...))
	}
	if err != nil {
		return fmt.Errorf("activity is not being saved: %w", err)
	}
	return nil
}

// Close releases the file.
func (h *History) Close() { _ = h.file.Close() }

// ReadHistory returns the latest requests of earlier runs, oldest first. It skips
// what it cannot read, because nothing depends on the history being whole.
func ReadHistory(folder string) []record.Record {
	entries, _ := os.ReadDir(folder) // The older file has a time in its name, and so sorts first.
	latest := map[uint64]record.Record{}
	for _, entry := range slices.Backward(entries) {
		if strings.HasPrefix(entry.Name(), historyName+"-") || entry.Name() == historyName+".jsonl" {
			text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
			readLatest(text, latest)
		}
	}
	return slices.SortedFunc(maps.Values(latest), byStart)
}

// readLatest reads lines from the end until it has Kept requests.
func readLatest(text []byte, latest map[uint64]record.Record) {
	for _, line := range slices.Backward(bytes.Split(text, []byte{'\n'})) {
		if len(latest) == Kept {
			return
		}
		var r record.Record
		if json.Unmarshal(line, &r, JSON()) != nil {
			continue
		}
		if r.State == record.Running {
			r.State, r.Error = record.Cancelled, "Patchbay stopped before this request had ended."
		}
		if _, known := latest[r.ID]; !known {
			latest[r.ID] = r
		}
	}
}
