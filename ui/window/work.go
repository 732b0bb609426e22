package window

import (
	"context"
	"errors"

	"patchbay/app"
	"patchbay/ui/window/kit"
)

// onUI runs f on the UI thread, and lays out whatever it changed. Once the
// window has closed it does nothing.
func (w *window) onUI(f func()) {
	w.post(func() {
		if w.ctx.Err() == nil {
			f()
			kit.Settle(w.canvas)
		}
	})
}

// change is an operation that alters the settings or Codex's configuration.
type change func(context.Context) (app.Notes, error)

// plain makes a change of an operation that has no notes and cannot be stopped.
func plain(operation func() error) change {
	return func(context.Context) (app.Notes, error) { return nil, operation() }
}

// save runs a change off the UI thread, after all earlier ones. The page shows
// the outcome before done gets the error. The window waits for saves before it exits.
func (w *window) save(apply change, done func(error)) {
	earlier, finished := w.saved, make(chan struct{})
	w.saved = finished
	w.workers.Go(func() {
		defer close(finished)
		<-earlier
		notes, err := apply(context.WithoutCancel(w.ctx))
		w.reread()
		w.onUI(func() {
			if w.saved == finished {
				w.saving = false
			}
			done(err)
			w.tell(notes)
		})
	})
	w.saving = true
}

// afterSaves runs f once the saves under way have shown their outcome.
func (w *window) afterSaves(f func()) {
	if !w.saving {
		f()
		return
	}
	w.save(plain(func() error { return nil }), func(error) { f() })
}

// act is save for a change with no form of its own. It confirms with a toast, if given one.
func (w *window) act(toast string, apply change) {
	w.save(apply, func(err error) {
		if err != nil {
			w.showError(err)
		} else if toast != "" {
			w.toast(toast)
		}
	})
}

// saver saves a form that has a button for it. It can be stopped, because the
// keychain or the gateway may keep it waiting.
type saver struct {
	w        *window
	button   *kit.Button
	progress *kit.Progress
	stop     context.CancelFunc
}

func (w *window) newSaver(button *kit.Button) *saver {
	s := &saver{w: w, button: button}
	s.progress = kit.NewProgress(func() { s.stop() })
	return s
}

// run calls done unless the save was stopped before it changed anything.
func (s *saver) run(apply change, done func(error)) {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.button.Disable()
	s.progress.Say("Saving")
	s.w.save(func(context.Context) (app.Notes, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return apply(ctx)
	}, func(err error) {
		stop()
		s.button.Enable()
		if s.progress.Say(""); !errors.Is(err, context.Canceled) {
			done(err)
		}
	})
}

// job is slow work that shows its progress and can be stopped. Leaving the page stops it too.
type job struct {
	w        *window
	progress *kit.Progress
	onBusy   func(busy bool)
	cancel   context.CancelFunc // nil while idle
}

func (w *window) newJob(onBusy func(busy bool)) *job {
	j := &job{w: w, onBusy: onBusy}
	j.progress = kit.NewProgress(j.stop)
	return j
}

func (j *job) busy() bool { return j.cancel != nil }

func (j *job) stop() {
	if j.busy() {
		j.cancel()
		delete(j.w.jobs, j)
		j.become(nil, "")
	}
}

func (j *job) become(cancel context.CancelFunc, doing string) {
	j.cancel = cancel
	j.progress.Say(doing)
	if j.onBusy != nil {
		j.onBusy(j.busy())
	}
}

// start replaces whatever j is doing. Once stopped, work's result is dropped.
func start[T any](j *job, doing string, work func(context.Context) (T, error), done func(T, error)) {
	j.stop()
	ctx, cancel := context.WithCancel(j.w.ctx)
	j.become(cancel, doing)
	j.w.jobs[j] = true
	j.w.workers.Go(func() {
		result, err := work(ctx)
		j.w.onUI(func() {
			if ctx.Err() == nil {
				j.stop()
				done(result, err)
			}
		})
	})
}
