package window

import (
	"net/url"
	"time"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

const (
	narrowDialog = 440
	wideDialog   = 640
	toastTime    = 3 * time.Second
)

// dialogs is how a page speaks to the user outside its own area: dialogs,
// toasts, notes, the cursor, the clipboard and the browser.
type dialogs struct {
	toolkit fyne.App
	screen  *kit.Screen
	thread  uiThread

	notes, toasts   *kit.Slot
	toastTimer      *time.Timer
	discardQuestion *kit.Dialog
}

func newDialogs(toolkit fyne.App, screen *kit.Screen, thread uiThread) *dialogs {
	return &dialogs{toolkit: toolkit, screen: screen, thread: thread, notes: kit.NewSlot(), toasts: kit.NewSlot()}
}

// inform shows body in a dialog with nothing to decide.
func (d *dialogs) inform(width float32, title string, body kit.Object, extras ...kit.Object) {
	var shown *kit.Dialog
	shown = d.screen.ShowDialog(width, title, body, append(extras, kit.Secondary(i18n.T("Close"), func() { shown.Close() }))...)
	shown.OnEnter = shown.Close
}

func (d *dialogs) showError(err error) {
	d.inform(narrowDialog, i18n.T("That did not work"), kit.Body(words.Error(err)).Wrap())
}

// confirm asks before an action that loses something. Enter does not agree to it.
func (d *dialogs) confirm(title, consequence, verb string, action func()) *kit.Dialog {
	var shown *kit.Dialog
	shown = d.screen.ShowDialog(narrowDialog, title, kit.Note(consequence),
		kit.Secondary(i18n.T("Cancel"), func() { shown.Close() }),
		kit.Danger(verb, func() { shown.Close(); action() }))
	return shown
}

// confirmDiscard runs then, and asks first if that would lose an edit.
func (d *dialogs) confirmDiscard(unsaved bool, then func()) {
	if d.discardQuestion != nil {
		d.discardQuestion.Close() // Only the latest request counts.
	}
	if !unsaved {
		then()
		return
	}
	d.discardQuestion = d.confirm(i18n.T("Discard your changes?"), i18n.T("What you changed here has not been saved."), i18n.T("Discard"), then)
}

// ask shows a small form. It stays open until submit closes it.
func (d *dialogs) ask(width float32, title string, form kit.Object, first control, verb string, submit func(*kit.Dialog)) {
	var shown *kit.Dialog
	accept := func() { submit(shown) }
	shown = d.screen.ShowDialog(width, title, form, kit.Secondary(i18n.T("Cancel"), func() { shown.Close() }), kit.Primary(verb, accept))
	shown.OnEnter = accept
	d.focus(first)
}

// showNotes shows an operation's notes until they are dismissed or the page changes.
func (d *dialogs) showNotes(notes editor.Notes) {
	if len(notes) == 0 {
		return
	}
	d.notes.Set(footBanner(kit.Banner(kit.Info, kit.Accent, words.Notes(notes), kit.NewLink(i18n.T("OK"), func() { d.notes.Set(nil) }))))
}

func (d *dialogs) toast(message string) {
	d.toasts.Set(kit.Toast(message))
	if d.toastTimer != nil {
		d.toastTimer.Stop()
	}
	d.toastTimer = time.AfterFunc(toastTime, func() { d.thread.run(func() { d.toasts.Set(nil) }) })
}

func (d *dialogs) copy(toast, text string) {
	d.toolkit.Clipboard().SetContent(text)
	d.toast(toast)
}

func (d *dialogs) browse(address string) {
	target, err := url.Parse(address)
	if err == nil {
		err = d.toolkit.OpenURL(target)
	}
	if err != nil {
		d.copy(i18n.T("No browser opened, so the address was copied"), address)
	}
}

// focus puts the cursor in a control, once the page has been laid out.
func (d *dialogs) focus(c control) {
	if target, ok := c.(fyne.Focusable); ok {
		kit.Settle(d.thread.canvas)
		d.thread.canvas.Focus(target)
	}
}

// reveal scrolls to an object, once the page has been laid out.
func (d *dialogs) reveal(o kit.Object) {
	kit.Settle(d.thread.canvas)
	kit.Reveal(d.thread.canvas, o)
}
