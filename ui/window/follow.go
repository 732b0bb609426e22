package window

import (
	"patchbay/app"
	"patchbay/app/autostart"
	"patchbay/app/codexconfig"
	"patchbay/app/editor"
)

// files is what the window shows of the disk.
type files struct {
	state    *app.State
	codex    codexconfig.Status
	codexErr error
	login    bool
}

// keepUp runs a watcher, and says so if it fails.
func (w *window) keepUp(watch func() error) {
	w.workers.Go(func() {
		if err := watch(); err != nil {
			w.onUI(func() { w.tell(editor.NotesOf(err.Error())) })
		}
	})
}

func (w *window) read() files {
	f := files{state: w.app.State(), login: autostart.Enabled()}
	var codex codexconfig.Config
	if codex, f.codexErr = w.app.Codex(); f.codexErr == nil {
		f.codex, f.codexErr = codex.Status()
	}
	return f
}

// reread shows what the disk holds now. Call it off the UI thread.
func (w *window) reread() {
	w.reading.Lock()
	defer w.reading.Unlock()
	f := w.read()
	w.onUI(func() {
		w.files = f
		w.applyTheme()
		w.update()
	})
}

// hear returns when the news has been drawn, so that a busy proxy cannot flood the UI thread.
func (w *window) hear(live app.Live) {
	drawn := make(chan struct{})
	w.onUI(func() {
		defer close(drawn)
		w.live, w.heard = live, true
		w.update()
	})
	select {
	case <-drawn:
	case <-w.ctx.Done():
	}
}
