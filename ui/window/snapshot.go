package window

import (
	"context"
	"sync"

	"patchbay/app"
	"patchbay/app/autostart"
	"patchbay/app/codexconfig"
	"patchbay/app/health"
	"patchbay/app/store"
)

// snapshot is the latest that is known of the disk and of the running proxy.
// Pages read it on the UI thread, and only the follower writes it.
type snapshot struct {
	files
	live  health.Live
	heard bool // live has been filled in
}

// files is what the window shows of the disk.
type files struct {
	state    *store.State
	codex    codexconfig.Status
	codexErr error
	login    bool
}

func readFiles(a *app.App) files {
	f := files{state: a.Store.State(), login: autostart.Enabled()}
	var codex codexconfig.Config
	if codex, f.codexErr = a.Codex(); f.codexErr == nil {
		f.codex, f.codexErr = codex.Status()
	}
	return f
}

// follower keeps a snapshot up to date. Call its methods off the UI thread.
type follower struct {
	app      *app.App
	data     *snapshot
	thread   uiThread
	onChange func()
	reading  sync.Mutex // keeps readings of the disk in order
}

func (f *follower) watchFiles(ctx context.Context) error {
	return f.app.Store.Watch(ctx, func(*store.State) { f.reread() })
}

func (f *follower) watchProxy(ctx context.Context) error { return f.app.Client.Follow(ctx, f.showLive) }

// reread shows what the disk holds now.
func (f *follower) reread() {
	f.reading.Lock()
	defer f.reading.Unlock()
	now := readFiles(f.app)
	f.thread.run(func() {
		f.data.files = now
		f.onChange()
	})
}

// showLive returns when the news has been drawn, so that a busy proxy cannot flood the UI thread.
func (f *follower) showLive(live health.Live) {
	drawn := make(chan struct{})
	f.thread.run(func() {
		defer close(drawn)
		f.data.live, f.data.heard = live, true
		f.onChange()
	})
	select {
	case <-drawn:
	case <-f.thread.ctx.Done():
	}
}
