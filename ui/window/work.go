package window

import (
	"context"
	"errors"
	"sync"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// uiThread is the way back to the UI thread from any other.
type uiThread struct {
	ctx    context.Context // ends when the window closes
	post   func(func())
	canvas fyne.Canvas
}

// run calls f on the UI thread, and lays out whatever it changed. Once the
// window has closed it does nothing.
func (t uiThread) run(f func()) {
	t.post(func() {
		if t.ctx.Err() == nil {
			f()
			kit.Settle(t.canvas)
		}
	})
}

// worker runs saves and slow jobs off the UI thread, and brings their results back.
type worker struct {
	thread  uiThread
	dialogs *dialogs
	reread  func()

	running  sync.WaitGroup
	lastSave chan struct{} // closes when the latest save is over
	saving   bool
	jobs     map[*job]bool
}

func newWorker(thread uiThread, dialogs *dialogs, reread func()) *worker {
	w := &worker{thread: thread, dialogs: dialogs, reread: reread, lastSave: make(chan struct{}), jobs: map[*job]bool{}}
	close(w.lastSave)
	return w
}

// keepRunning runs a watcher until the window closes, and tells the user if it fails.
func (w *worker) keepRunning(watch func(context.Context) error) {
	w.running.Go(func() {
		if err := watch(w.thread.ctx); err != nil {
			w.thread.run(func() { w.dialogs.showNotes(editor.NotesOf(err.Error())) })
		}
	})
}

// change is an operation that alters the settings or Codex's configuration.
type change func(context.Context) (editor.Notes, error)

// plain makes a change of an operation that has no notes and cannot be stopped.
func plain(operation func() error) change {
	return func(context.Context) (editor.Notes, error) { return nil, operation() }
}

// save runs a change off the UI thread, after all earlier ones. The page shows
// the outcome before done gets the error. The window waits for saves before it exits.
func (w *worker) save(apply change, done func(error)) {
	earlier, finished := w.lastSave, make(chan struct{})
	w.lastSave = finished
	w.running.Go(func() {
		defer close(finished)
		<-earlier
		notes, err := apply(context.WithoutCancel(w.thread.ctx))
		w.reread()
		w.thread.run(func() {
			if w.lastSave == finished {
				w.saving = false
			}
			done(err)
			w.dialogs.showNotes(notes)
		})
	})
	w.saving = true
}

// afterSaves runs f once the saves under way have shown their outcome.
func (w *worker) afterSaves(f func()) {
	if !w.saving {
		f()
		return
	}
	w.save(plain(func() error { return nil }), func(error) { f() })
}

// saveAndReport is save for a change with no form of its own. It shows an
// error in a dialog, and confirms success with a toast if given one.
func (w *worker) saveAndReport(toast string, apply change) {
	w.save(apply, func(err error) {
		if err != nil {
			w.dialogs.showError(err)
		} else if toast != "" {
			w.dialogs.toast(toast)
		}
	})
}

// saver saves a form that has a button for it. It can be stopped, because the
// keychain or the gateway may keep it waiting.
type saver struct {
	work     *worker
	button   *kit.Button
	progress *kit.Progress
	stop     context.CancelFunc
}

func (w *worker) newSaver(button *kit.Button) *saver {
	s := &saver{work: w, button: button}
	s.progress = kit.NewProgress(func() { s.stop() })
	return s
}

// run calls done unless the save was stopped before it changed anything.
func (s *saver) run(apply change, done func(error)) {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.button.Disable()
	s.progress.Say(i18n.T("Saving"))
	s.work.save(func(context.Context) (editor.Notes, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return apply(ctx)
	}, func(err error) {
		stop()
		s.button.Enable()
		s.progress.Say("")
		if !errors.Is(err, context.Canceled) {
			done(err)
		}
	})
}

// job is slow work that shows its progress and can be stopped. Leaving the page stops it too.
type job struct {
	work     *worker
	progress *kit.Progress
	onBusy   func(busy bool)
	cancel   context.CancelFunc // nil while idle
}

func (w *worker) newJob(onBusy func(busy bool)) *job {
	j := &job{work: w, onBusy: onBusy}
	j.progress = kit.NewProgress(j.stop)
	return j
}

func (w *worker) stopJobs() {
	for j := range w.jobs {
		j.stop()
	}
}

func (j *job) busy() bool { return j.cancel != nil }

func (j *job) stop() {
	if j.busy() {
		j.cancel()
		delete(j.work.jobs, j)
		j.setState(nil, "")
	}
}

func (j *job) setState(cancel context.CancelFunc, doing string) {
	j.cancel = cancel
	j.progress.Say(doing)
	if j.onBusy != nil {
		j.onBusy(j.busy())
	}
}

// startJob replaces whatever j is doing. Once it is stopped, the result of work is dropped.
func startJob[T any](j *job, doing string, work func(context.Context) (T, error), done func(T, error)) {
	j.stop()
	ctx, cancel := context.WithCancel(j.work.thread.ctx)
	j.setState(cancel, doing)
	j.work.jobs[j] = true
	j.work.running.Go(func() {
		result, err := work(ctx)
		j.work.thread.run(func() {
			if ctx.Err() == nil {
				j.stop()
				done(result, err)
			}
		})
	})
}
