package app

import (
	"context"
	"errors"
	"os"
	"time"

	"patchbay/app/instance"
	"patchbay/app/solo"
)

// QuitLimit is how long running streams get to finish when Patchbay quits.
const QuitLimit = 20 * time.Second

// A write to this file is the request to quit: Windows has no signal for it,
// and the token must not control the app.
func (a *App) quitFile() string { return a.Home.Path("quit") }

// Quit asks this home's proxy, tray and window to end, and waits for the proxy.
func (a *App) Quit(ctx context.Context) (wasRunning bool, err error) {
	wasRunning = instance.Running(a.Home)
	_ = solo.Ask(string(a.Home), solo.Close) // it fails if there never was a window
	// An empty file fits on a full disk.
	if err := os.WriteFile(a.quitFile(), nil, 0o600); err != nil && wasRunning {
		return true, err
	}
	defer os.Remove(a.quitFile())
	ctx, cancel := context.WithTimeoutCause(ctx, QuitLimit+answerLimit, errors.New("the proxy has not stopped; end its process, which `patchbay status` names"))
	defer cancel()
	for instance.Running(a.Home) {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return true, context.Cause(ctx)
		}
	}
	return wasRunning, nil
}

// UntilQuit returns a context that also ends when any process calls Quit.
func (a *App) UntilQuit(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if asked, err := watchFiles(ctx, a.quitFile()); err == nil {
		go func() {
			<-asked
			cancel()
		}()
	}
	return ctx, cancel
}
