package window

import (
	"time"

	"patchbay/ui/window/kit"
)

const (
	narrowDialog = 440
	wideDialog   = 640
	toastTime    = 3 * time.Second
)

// inform shows body in a dialog with nothing to decide.
func (w *window) inform(width float32, title string, body kit.Object, extras ...kit.Object) {
	var d *kit.Dialog
	d = kit.ShowDialog(w.canvas, width, title, body, append(extras, kit.Secondary("Close", func() { d.Close() }))...)
	d.OnEnter = d.Close
}

func (w *window) showError(err error) {
	w.inform(narrowDialog, "That did not work", kit.Body(sentence(err.Error())).Wrap())
}

// confirm asks before an action that loses something. Enter does not agree to it.
func (w *window) confirm(title, consequence, verb string, action func()) *kit.Dialog {
	var d *kit.Dialog
	d = kit.ShowDialog(w.canvas, narrowDialog, title, kit.Note(consequence),
		kit.Secondary("Cancel", func() { d.Close() }),
		kit.Danger(verb, func() { d.Close(); action() }))
	return d
}

// ask shows a small form. It stays open until submit closes it.
func (w *window) ask(width float32, title string, form kit.Object, first control, verb string, submit func(*kit.Dialog)) {
	var d *kit.Dialog
	accept := func() { submit(d) }
	d = kit.ShowDialog(w.canvas, width, title, form, kit.Secondary("Cancel", func() { d.Close() }), kit.Primary(verb, accept))
	d.OnEnter = accept
	w.focus(first)
}

func (w *window) toast(message string) {
	w.toasts.Set(kit.Toast(message))
	if w.toastTimer != nil {
		w.toastTimer.Stop()
	}
	w.toastTimer = time.AfterFunc(toastTime, func() { w.onUI(func() { w.toasts.Set(nil) }) })
}

func (w *window) copy(what, text string) {
	w.toolkit.Clipboard().SetContent(text)
	w.toast(what + " copied")
}
