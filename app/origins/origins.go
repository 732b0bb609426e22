// Package origins remembers which gateway made each piece of encrypted reasoning
// that carries no mark, so that none reaches another gateway after a restart.
package origins

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gopkg.in/natefinch/lumberjack.v2"
)

// Each line has a digest in hexadecimal, a space and an origin. They are in a file
// of at most fileMegabytes, which is about 35,000 lines, and in the one before it.
const (
	fileName      = "origins.v1"
	fileMegabytes = 1
	originLength  = 12
)

// Folder holds the files. It is safe for concurrent use.
type Folder struct {
	path   string
	file   lumberjack.Logger
	report func(error)
}

// Open touches nothing until the first Save. report gets the result of each write.
func Open(path string, report func(error)) *Folder {
	return &Folder{path, lumberjack.Logger{Filename: filepath.Join(path, fileName+".txt"), MaxSize: fileMegabytes, MaxBackups: 1}, report}
}

// Save adds one origin.
func (f *Folder) Save(digest uint64, origin string) {
	_ = os.MkdirAll(f.path, 0o700) // Otherwise lumberjack makes it readable by others. The write reports a failure.
	// The newline comes first, to end whatever a killed process left half written.
	_, err := fmt.Fprintf(&f.file, "\n%016x %s", digest, origin)
	if err != nil {
		err = fmt.Errorf("cannot save %s: %w", f.file.Filename, err)
	}
	f.report(err)
}

// All returns what has been saved, the oldest first. It skips what it cannot read.
func (f *Folder) All() iter.Seq2[uint64, string] {
	var text []byte
	entries, _ := os.ReadDir(f.path) // The older file has a time in its name, and so sorts first.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), fileName+"-") || entry.Name() == fileName+".txt" {
			part, _ := os.ReadFile(filepath.Join(f.path, entry.Name()))
			text = append(text, part...)
		}
	}
	return func(yield func(uint64, string) bool) {
		for line := range strings.Lines(string(text)) {
			hex, origin, _ := strings.Cut(strings.TrimSpace(line), " ")
			digest, err := strconv.ParseUint(hex, 16, 64)
			// The clone lets go of the whole text.
			if err == nil && len(origin) == originLength && !yield(digest, strings.Clone(origin)) {
				return
			}
		}
	}
}

// Close releases the file.
func (f *Folder) Close() { _ = f.file.Close() }
