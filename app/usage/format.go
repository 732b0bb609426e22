// Package usage keeps a count of tokens and estimated cost on disk, and sums it.
//
// The store is a folder of append-only files named DAY.PART.vVERSION.tsv, with a
// line for each request and each model that it went to. It holds no prompt, answer or key.
package usage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const (
	formatVersion = 2
	fileName      = "%10s.%04d.v%d.tsv"
)

// segment is one file of the store.
type segment struct {
	day           string
	part, version int
}

func (s segment) name() string { return fmt.Sprintf(fileName, s.day, s.part, s.version) }

// segments lists the store's files, oldest first.
func segments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read usage: %w", err)
	}
	var all []segment
	for _, entry := range entries {
		var s segment
		if _, err := fmt.Sscanf(entry.Name(), fileName, &s.day, &s.part, &s.version); err == nil && s.name() == entry.Name() {
			all = append(all, s)
		}
	}
	return all, nil
}

// dayOf names the local calendar day.
func dayOf(t time.Time) string { return t.Local().Format(time.DateOnly) }
