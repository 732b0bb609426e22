// Package datafile writes Patchbay's own files so that a crash or a second
// process never leaves half of one.
package datafile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// lockLimit outlasts a holder that waits on the keychain twice.
const lockLimit = 25 * time.Second

// Write replaces a file in one step. A symlink and the mode stay; a new file is
// for the user only.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	err := atomic.WriteFile(path, bytes.NewReader(data))
	// Windows refuses to replace a file while someone reads it.
	for try := 0; err != nil && runtime.GOOS == "windows" && try < 50; try++ {
		time.Sleep(20 * time.Millisecond)
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

// Locked runs change while no other process that calls Locked for path does.
func Locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot change %s: %w", path, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockLimit)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot change %s: another program has held its lock for %s", path, lockLimit)
	} else if err != nil {
		return fmt.Errorf("cannot change %s: %w", path, err)
	}
	defer lock.Close()
	return change()
}

// ErrNewer marks a file in a format that this release does not know.
var ErrNewer = errors.New("was written by a newer Patchbay; update Patchbay to use it")

// Cache is a JSON file of data that can be gathered again, so a missing or
// damaged one reads as empty. A newer one is neither read nor overwritten.
type Cache[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read returns the stored value.
func (c Cache[T]) Read() (T, error) {
	var empty T
	raw, err := os.ReadFile(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	} else if err != nil {
		return empty, err
	}
	var stored envelope[T]
	err = json.Unmarshal(raw, &stored)
	if stored.Version > c.Version {
		return empty, fmt.Errorf("%s %w", c.Path, ErrNewer)
	}
	if err != nil {
		return empty, nil
	}
	return stored.Data, nil
}

// Update edits the stored value under its lock, and writes it if it changed.
func (c Cache[T]) Update(edit func(*T)) error {
	return Locked(c.Path, func() error {
		value, err := c.Read()
		if err != nil {
			return err
		}
		edit(&value)
		return c.Write(value)
	})
}

// Write replaces the stored value, whatever it was.
func (c Cache[T]) Write(value T) error {
	raw, err := json.Marshal(envelope[T]{c.Version, value}, json.Deterministic(true))
	if err != nil {
		return err
	}
	return WriteChanged(c.Path, raw)
}

// WriteChanged is Write, unless the file holds data already.
func WriteChanged(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return Write(path, data)
}
