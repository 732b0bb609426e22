// Package solo keeps Patchbay to one window per home, and carries requests from
// other processes to it. The requests are small files, so they work on every
// system and need no running proxy.
package solo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
)

// Request is something that the open window is asked to do.
type Request string

// The requests.
const (
	Raise      Request = "raise"
	ShowModels Request = "models"
	Close      Request = "close"
)

// RequestVariable carries a Request from the tray to a window that it starts.
const RequestVariable = "PATCHBAY_WINDOW"

// ErrOpen means that another process has the window.
var ErrOpen = errors.New("the window is already open")

func folder(home string) string { return filepath.Join(home, "window") }

// Ask leaves a request for the open window. One that opens later ignores it.
func Ask(home string, request Request) error {
	return os.WriteFile(filepath.Join(folder(home), string(request)), []byte(request), 0o600)
}

// Claim is the right to show the window. The system ends it with the process.
type Claim struct {
	lock    *flock.Flock
	watcher *fsnotify.Watcher
}

// Acquire claims the window, or returns ErrOpen.
func Acquire(home string) (*Claim, error) {
	dir := folder(home)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot write to Patchbay's folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write to Patchbay's folder: %w", err)
	} else if !locked {
		return nil, ErrOpen
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	claim := &Claim{lock, watcher}
	if err := watcher.Add(dir); err != nil {
		claim.Release()
		return nil, err
	}
	return claim, nil
}

// Serve calls handle until the claim is released, perhaps more than once for a request.
func (c *Claim) Serve(handle func(Request)) {
	for {
		select {
		case event, open := <-c.watcher.Events:
			if !open {
				return
			}
			if request := Request(filepath.Base(event.Name)); event.Has(fsnotify.Create|fsnotify.Write) && slices.Contains([]Request{Raise, ShowModels, Close}, request) {
				handle(request)
			}
		case <-c.watcher.Errors:
		}
	}
}

// Release ends the claim.
func (c *Claim) Release() {
	_ = c.watcher.Close()
	_ = c.lock.Close()
}
