// Package watch reports changes to files without polling.
package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// saveTime lets the steps of one save count as one change.
	saveTime = 5 * time.Millisecond
	// Editors empty or move a file before they write it, which must not read as a reset.
	refillTime = 500 * time.Millisecond
)

// Files reports changes to files, and creates the folder of the first. The
// channel closes when ctx ends.
func Files(ctx context.Context, paths ...string) (<-chan struct{}, error) {
	folder := filepath.Dir(paths[0])
	_ = os.MkdirAll(folder, 0o700) // Add reports a failure.
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		if err = watcher.Add(folder); err != nil {
			watcher.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s, so changes need a restart: %w", folder, err)
	}
	w := fileWatch{Watcher: watcher, paths: paths, changes: make(chan struct{}, 1)}
	w.extend()
	go w.run(ctx)
	return w.changes, nil
}

type fileWatch struct {
	*fsnotify.Watcher
	paths   []string
	changes chan struct{}
}

// extend watches the folders that exist by now, and the targets of symlinks, as
// in a dotfiles repository.
func (w *fileWatch) extend() {
	for _, path := range w.paths {
		w.watchFolderOf(path)
		if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink == 0 {
			continue
		}
		if target, err := filepath.EvalSymlinks(path); err == nil && !slices.Contains(w.paths, target) {
			w.watchFolderOf(target)
			w.paths = append(w.paths, target)
		}
	}
}

// On Windows, adding a folder again restarts its watch and loses events.
func (w *fileWatch) watchFolderOf(path string) {
	if folder := filepath.Dir(path); !slices.Contains(w.WatchList(), folder) {
		_ = w.Add(folder)
	}
}

func (w *fileWatch) run(ctx context.Context) {
	defer close(w.changes)
	defer w.Close()
	var saved <-chan time.Time
	for {
		select {
		case event := <-w.Events:
			if event.Op == fsnotify.Chmod || !slices.Contains(w.paths, event.Name) {
				continue
			}
			saved = time.After(saveTime)
			if info, err := os.Stat(event.Name); filepath.Ext(event.Name) == ".toml" && (err != nil || info.Size() == 0) {
				saved = time.After(refillTime)
			}
		case <-w.Errors: // Events were lost, so anything may have changed.
			saved = time.After(saveTime)
		case <-saved:
			w.extend()
			Signal(w.changes)
		case <-ctx.Done():
			return
		}
	}
}

// Signal leaves one signal in a channel of capacity one, and never blocks.
func Signal(signals chan<- struct{}) {
	select {
	case signals <- struct{}{}:
	default:
	}
}
