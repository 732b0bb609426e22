package process

import (
	"context"
	"errors"
	"os"
	"time"

	"patchbay/app/internal/watch"
	"patchbay/app/settings"
)

// QuitLimit is how long running streams get to finish when Patchbay quits.
const QuitLimit = 20 * time.Second

// A write to this file is the request to quit: Windows has no signal for it,
// and the token must not control the app.
func quitFile(home settings.Home) string { return home.Path("quit") }

// Quit asks this home's proxy, tray and window to end, and waits for the proxy.
func Quit(ctx context.Context, home settings.Home) (wasRunning bool, err error) {
	wasRunning = Running(home)
	_ = AskWindow(home, CloseWindow) // It fails if there never was a window.
	// An empty file fits on a full disk.
	if err := os.WriteFile(quitFile(home), nil, 0o600); err != nil && wasRunning {
		return true, err
	}
	defer os.Remove(quitFile(home))
	ctx, cancel := context.WithTimeoutCause(ctx, QuitLimit+5*time.Second, errors.New("the proxy has not stopped; end its process, which `patchbay status` names"))
	defer cancel()
	for Running(home) {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return true, context.Cause(ctx)
		}
	}
	return wasRunning, nil
}

// UntilQuit returns a context that also ends when any process calls Quit.
func UntilQuit(ctx context.Context, home settings.Home) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if asked, err := watch.Files(ctx, quitFile(home)); err == nil {
		go func() {
			<-asked
			cancel()
		}()
	}
	return ctx, cancel
}
