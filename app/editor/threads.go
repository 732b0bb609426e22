package editor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"patchbay/app/codexserver"
	"patchbay/app/codexsync"
	"patchbay/app/internal/datafile"
)

// OtherThreads lists Codex's threads on other providers, newest first.
func (e *Editor) OtherThreads(ctx context.Context) ([]codexserver.Thread, error) {
	codex, err := codexsync.Config(e.home)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(codex.CodexHome, "sessions")); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Codex has never had a thread, so it need not be started
	}
	threads, err := e.store.Codex().OtherThreads(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return threads, err
}

// Bringing is how far BringThreads has come.
type Bringing struct {
	Total    int      // threads that had no copy on Patchbay
	Brought  int      // of those, the ones that have one now
	Failures []string // a sentence for each thread that Codex refused
}

// Done counts the threads that have been tried.
func (b Bringing) Done() int { return b.Brought + len(b.Failures) }

// BringThreads forks every thread of OtherThreads that has no copy on Patchbay
// yet, and calls progress after each. After an interruption it does the rest.
func (e *Editor) BringThreads(ctx context.Context, progress func(Bringing)) (done Bringing, err error) {
	codex, err := codexsync.Config(e.home)
	if err != nil {
		return done, err
	}
	if status, err := codex.Status(); err != nil || !status.HasProvider {
		return done, errors.Join(err, errors.New("first make Codex use Patchbay, with `patchbay codex configure`"))
	}
	// Two runs at once would each find the same threads without a copy.
	err = datafile.Locked(e.home.Path("threads"), func() error {
		threads, err := e.OtherThreads(ctx)
		if err != nil {
			return err
		}
		threads = slices.DeleteFunc(threads, func(t codexserver.Thread) bool { return t.Copy != "" })
		done.Total = len(threads)
		return e.store.Codex().Fork(ctx, threads, func(t codexserver.Thread, refusal error) {
			if refusal == nil {
				done.Brought++
			} else {
				done.Failures = append(done.Failures, fmt.Sprintf("%.60q (%s) was not brought. %v", t.Title, t.ID, refusal))
			}
			progress(done)
		})
	})
	return done, err
}
