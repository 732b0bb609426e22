package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Dialog is a modal Fyne PopUp with a title, a body and buttons.
type Dialog struct {
	// OnEnter runs when Enter is pressed outside a button, and OnClose however the dialog closes.
	OnEnter, OnClose func()
	// OnEscape closes the dialog, unless it is replaced.
	OnEscape func()
	// Unsaved reports whether closing would lose the user's work.
	Unsaved func() bool

	screen *Screen
	popUp  *widget.PopUp
	width  float32
}

// DialogMargin is the room at the sides of a dialog's body.
const DialogMargin = 22

// ShowDialog opens a dialog of the given width. A body that is too tall scrolls.
func (s *Screen) ShowDialog(width float32, title string, body Object, buttons ...Object) *Dialog {
	return s.ShowSheet(width, title, Scroll(Pad(4, DialogMargin, body)), buttons...)
}

// ShowSheet is ShowDialog for a body that has its own margins and scrolling.
func (s *Screen) ShowSheet(width float32, title string, body Object, buttons ...Object) *Dialog {
	content := container.New(frame{free: true}, Column(0,
		Inset(20, DialogMargin, 6, DialogMargin, Heading(title).Wrap()),
		Grow(body),
		Inset(16, DialogMargin, 20, DialogMargin, Row(8, append([]Object{Grow()}, buttons...)...))))
	d := &Dialog{screen: s, popUp: widget.NewModalPopUp(content, s.canvas), width: width}
	d.OnEscape = d.Close
	// A text box saves when it loses the focus. Any other control keeps it, and has it again after the dialog.
	if _, typing := s.canvas.Focused().(*Entry); typing {
		s.canvas.Unfocus()
	}
	s.dialogs = append(s.dialogs, d)
	d.popUp.Show()
	d.fit(s.canvas.Size())
	return d
}

// fit centres the dialog, as tall as its content and the window allow.
func (d *Dialog) fit(window fyne.Size) {
	const margin = 20
	width := min(d.width, window.Width-2*margin)
	height := min(heightAt(d.popUp.Content, width), window.Height-2*margin)
	place(d.popUp, (window.Width-width)/2, (window.Height-height)/2, width, height)
	layOutAgain(d.popUp.Content)
}

// Close takes the dialog away, with any that it has opened.
func (d *Dialog) Close() {
	index := slices.Index(d.screen.dialogs, d)
	if index < 0 {
		return
	}
	if index+1 < len(d.screen.dialogs) {
		d.screen.dialogs[index+1].Close()
	}
	d.screen.dialogs = d.screen.dialogs[:index]
	d.popUp.Hide()
	if d.OnClose != nil {
		d.OnClose()
	}
}

// Key handles Escape, Enter and the keys that scroll.
func (d *Dialog) Key(e *fyne.KeyEvent) {
	if e.Name == fyne.KeyEscape {
		d.OnEscape()
	} else if IsEnter(e) && d.OnEnter != nil {
		d.OnEnter()
	} else {
		ScrollByKey(d.popUp.Content, e)
	}
}

// Toast is a short confirmation that floats above the foot of a page.
func Toast(message string) Object {
	pill := Layers(shape(Raised, Faint, cardRadius), Pad(9, 14, Row(8, NewIcon(Passed, Good), Body(message))))
	return Column(0, Grow(), Inset(0, 24, 72, 24, Centre(pill)))
}
