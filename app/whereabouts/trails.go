package whereabouts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/project"
)

const (
	formatVersion = 1
	// mostThreads is how many trails a rewrite keeps. The file grows to half as many lines again.
	mostThreads = 10_000
	// retryAfter keeps a full disk from slowing every request.
	retryAfter = 5 * time.Second
)

// line is one line of the file. A thread's last line holds.
type line struct {
	Version int    `json:"version"`
	Thread  string `json:"thread"`
	project.Trail

	position int // among all lines, so that higher is later
}

// TrailFile keeps threads' trails in a file of JSON lines. Only the one running
// proxy may save. It is safe for concurrent use.
type TrailFile struct {
	Path string
	// Report gets the result of each write, unless it is nil.
	Report func(error)

	mu       sync.Mutex
	byThread map[string]line // nil until the file has been read
	lines    int
	// failedAt is set while the file lacks a trail that memory has.
	failedAt time.Time
	most     int // zero means mostThreads
}

// Load returns a thread's trail.
func (f *TrailFile) Load(thread string) (project.Trail, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.read(); err != nil {
		return project.Trail{}, err
	}
	if f.isBehind() && time.Since(f.failedAt) > retryAfter {
		f.report(f.rewrite())
	}
	return f.byThread[thread].Trail, nil
}

// Save keeps a thread's trail. If the disk refuses it, memory keeps it until the disk takes it.
func (f *TrailFile) Save(thread string, trail project.Trail) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.read()
	if err == nil {
		f.lines++
		f.byThread[thread] = line{Version: formatVersion, Thread: thread, Trail: trail, position: f.lines}
		if f.isBehind() || f.lines > f.limit()*3/2 || f.append(f.byThread[thread]) != nil {
			err = f.rewrite()
		}
	}
	f.report(err)
}

// RecentPlaces returns the folder that each thread last worked in, the latest first and each once.
func (f *TrailFile) RecentPlaces(most int) (places []project.Place, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.read(); err != nil {
		return nil, err
	}
	for _, saved := range slices.Backward(f.inOrder()) {
		if n := len(saved.Places); n > 0 && len(places) < most && !slices.Contains(places, saved.Places[n-1]) {
			places = append(places, saved.Places[n-1])
		}
	}
	return places, nil
}

func (f *TrailFile) isBehind() bool { return !f.failedAt.IsZero() }

func (f *TrailFile) limit() int { return cmp.Or(f.most, mostThreads) }

func (f *TrailFile) report(err error) {
	if f.Report != nil {
		f.Report(err)
	}
}

func (f *TrailFile) read() error {
	if f.byThread != nil {
		return nil
	}
	text, err := os.ReadFile(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	byThread, lines := map[string]line{}, 0
	for raw := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		var saved line
		err := json.Unmarshal(raw, &saved)
		if saved.Version > formatVersion {
			return fmt.Errorf("%s %w", f.Path, datafile.ErrNewer)
		}
		// A line that a crash has cut is skipped. Its request was never sent.
		if err == nil && saved.Thread != "" {
			lines++
			saved.position = lines
			byThread[saved.Thread] = saved
		}
	}
	f.byThread, f.lines = byThread, lines
	return nil
}

// encode starts with a line feed, which ends whatever a killed process left half written.
func (l line) encode() []byte {
	text, _ := json.Marshal(l, jsontext.AllowInvalidUTF8(true)) // Strings and numbers always have a JSON form.
	return append([]byte{'\n'}, text...)
}

// append fails if the file is gone, so that all that memory has is written again.
func (f *TrailFile) append(saved line) error {
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(saved.encode())
	return errors.Join(err, file.Close())
}

func (f *TrailFile) inOrder() []line {
	return slices.SortedFunc(maps.Values(f.byThread), func(a, b line) int { return cmp.Compare(a.position, b.position) })
}

// rewrite writes one line for each thread, and drops the oldest past the limit.
func (f *TrailFile) rewrite() error {
	kept := f.inOrder()
	// Confined threads are the last to go, but may not crowd out the running ones of other folders.
	excess, recent := len(kept)-f.limit(), f.lines-f.limit()/10
	kept = slices.DeleteFunc(kept, func(saved line) bool {
		goes := excess > 0 && !saved.Confined && saved.position <= recent
		if goes {
			excess--
		}
		return goes
	})
	kept = kept[max(excess, 0):]
	var text []byte
	f.byThread, f.lines = map[string]line{}, len(kept)
	for i, saved := range kept {
		saved.position = i + 1
		f.byThread[saved.Thread], text = saved, append(text, saved.encode()...)
	}
	err := datafile.Write(f.Path, bytes.TrimPrefix(text, []byte{'\n'}))
	f.failedAt = time.Time{}
	if err != nil {
		f.failedAt = time.Now()
	}
	return err
}
