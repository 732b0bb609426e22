package kit

import (
	"fyne.io/fyne/v2"
)

// Dialog is a sheet over the window that takes all input until it closes.
type Dialog struct {
	composite
	// OnEnter runs when Enter is pressed outside a button, and OnClose however the dialog closes.
	OnEnter, OnClose func()
	// OnEscape closes the dialog, unless it is replaced.
	OnEscape func()
	// Unsaved reports whether closing would lose the user's work.
	Unsaved func() bool
	canvas  fyne.Canvas
}

// ShowDialog opens a dialog of the given width. A body that is too tall scrolls.
func ShowDialog(c fyne.Canvas, width float32, title string, body Object, buttons ...Object) *Dialog {
	return ShowSheet(c, width, title, Scroll(Pad(2, 22, body)), buttons...)
}

// ShowSheet is ShowDialog for a body that has its own margins and scrolling.
func ShowSheet(c fyne.Canvas, width float32, title string, body Object, buttons ...Object) *Dialog {
	d := &Dialog{canvas: c}
	d.OnEscape = d.Close
	sheet := Layers(shape(Surface, Outline, 12), Column(0,
		Inset(20, 22, 8, 22, Heading(title).Wrap()),
		Grow(body),
		Inset(18, 22, 20, 22, Row(8, append([]Object{Grow()}, buttons...)...))))
	d.root = Fill(Scrim, Pad(24, 24, Narrow(width, Middle(sheet))))
	d.ExtendBaseWidget(d)
	c.Unfocus()
	c.Overlays().Add(d)
	d.Resize(c.Size())
	return d
}

// Close takes the dialog away.
func (d *Dialog) Close() {
	d.canvas.Overlays().Remove(d)
	if d.OnClose != nil {
		d.OnClose()
	}
}

// Tapped keeps clicks from the page below.
func (d *Dialog) Tapped(*fyne.PointEvent) {}

// Key handles Escape and Enter.
func (d *Dialog) Key(e *fyne.KeyEvent) {
	if e.Name == fyne.KeyEscape {
		d.OnEscape()
	} else if IsEnter(e) && d.OnEnter != nil {
		d.OnEnter()
	}
}

// Toast is a short confirmation that floats above the foot of a page.
func Toast(message string) Object {
	pill := Layers(shape(Ink, Clear, cardRadius), Pad(9, 14, Row(8, NewIcon(Check, Page), Body(message).In(Page))))
	return Column(0, Grow(), Inset(0, 24, 72, 24, Centre(pill)))
}
