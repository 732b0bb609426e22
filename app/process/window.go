package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"patchbay/app/settings"
)

// WindowRequest is something that the open window is asked to do. Requests travel
// as small files, so they work on every system and need no running proxy.
type WindowRequest string

// The requests.
const (
	RaiseWindow  WindowRequest = "raise"
	ShowModels   WindowRequest = "models"
	ShowActivity WindowRequest = "activity"
	ShowProjects WindowRequest = "projects"
	ShowProblem  WindowRequest = "problem" // take the likely next step for the worst problem
	CloseWindow  WindowRequest = "close"
)

func (r WindowRequest) known() bool {
	return slices.Contains([]WindowRequest{RaiseWindow, ShowModels, ShowActivity, ShowProjects, ShowProblem, CloseWindow}, r)
}

// windowRequestVariable carries a WindowRequest from the tray to a window that it starts.
const windowRequestVariable = "PATCHBAY_WINDOW"

// ErrWindowOpen means that another process has the window.
var ErrWindowOpen = errors.New("the window is already open")

func windowFolder(home settings.Home) string { return home.Path("window") }

// AskWindow leaves a request for the open window. One that opens later ignores it.
func AskWindow(home settings.Home, request WindowRequest) error {
	return os.WriteFile(filepath.Join(windowFolder(home), string(request)), []byte(request), 0o600)
}

// WindowClaim is the right to show the window. The system ends it with the process.
type WindowClaim struct {
	lock    *flock.Flock
	watcher *fsnotify.Watcher
}

// ClaimWindow claims the window, or returns ErrWindowOpen.
func ClaimWindow(home settings.Home) (*WindowClaim, error) {
	dir := windowFolder(home)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot write to Patchbay's folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write to Patchbay's folder: %w", err)
	} else if !locked {
		return nil, ErrWindowOpen
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	claim := &WindowClaim{lock, watcher}
	if err := watcher.Add(dir); err != nil {
		claim.Release()
		return nil, err
	}
	return claim, nil
}

// Serve calls handle until the claim is released, perhaps more than once for a request.
func (c *WindowClaim) Serve(handle func(WindowRequest)) {
	for {
		select {
		case event, open := <-c.watcher.Events:
			if !open {
				return
			}
			if request := WindowRequest(filepath.Base(event.Name)); event.Has(fsnotify.Create|fsnotify.Write) && request.known() {
				handle(request)
			}
		case <-c.watcher.Errors:
		}
	}
}

// Release ends the claim.
func (c *WindowClaim) Release() {
	_ = c.watcher.Close()
	_ = c.lock.Close()
}

// RunWindow runs `patchbay window` until it ends. If a window is open already,
// the new process passes the request on to it.
func RunWindow(request WindowRequest) error {
	cmd := exec.Command(Executable(), "window")
	cmd.Env = append(os.Environ(), windowRequestVariable+"="+string(request))
	return cmd.Run()
}

// FirstWindowRequest returns the request that this process was started with.
func FirstWindowRequest() WindowRequest {
	if request := WindowRequest(os.Getenv(windowRequestVariable)); request.known() && request != CloseWindow {
		return request
	}
	return RaiseWindow
}
