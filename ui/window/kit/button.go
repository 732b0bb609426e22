package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
)

// Look is how a Button is painted.
type Look struct{ Fill, HoverFill, Edge, Ink Tone }

// Button is anything that can be clicked, or pressed with Space or Enter.
type Button struct {
	composite
	// Name is the label, or what a button without one does.
	Name  string
	OnTap func()

	look              Look
	back, ring        *canvas.Rectangle
	row               *fyne.Container
	label             *Text
	icon              *Icon
	hovered, disabled bool
	ringed            bool // it got the focus from the keyboard
}

// Pressable makes content a button.
func Pressable(name string, look Look, content Object, onTap func()) *Button {
	b := &Button{}
	b.build(b, name, look, content, onTap)
	return b
}

func (b *Button) build(self fyne.Widget, name string, look Look, content Object, onTap func()) {
	b.Name, b.look, b.OnTap = name, look, onTap
	b.back = shape(look.Fill, look.Edge, controlRadius)
	b.ring = shape(Clear, AccentInk, controlRadius)
	b.ring.StrokeWidth, b.ring.Hidden = 2, true
	b.root = Layers(b.back, content, b.ring)
	b.ExtendBaseWidget(self)
}

func labelled(label *Text, look Look, height, margin float32, onTap func()) *Button {
	icon := NewIcon("", look.Ink)
	icon.Hide()
	content := Row(6, icon, label.In(look.Ink))
	b := Pressable(label.text, look, Sized(0, height, Pad(0, margin, content)), onTap)
	b.label, b.icon, b.row = label, icon, content
	return b
}

// Primary is the one main action of a view.
func Primary(label string, onTap func()) *Button {
	return labelled(Strong(label), Look{Accent, AccentHover, Clear, OnAccent}, controlHeight, 14, onTap)
}

// Secondary is an ordinary action.
func Secondary(label string, onTap func()) *Button {
	return labelled(Body(label), Look{Surface, Sunken, Outline, Ink}, controlHeight, 13, onTap)
}

// Danger is an action that removes something.
func Danger(label string, onTap func()) *Button {
	return labelled(Body(label), Look{Surface, BadSoft, Outline, Bad}, controlHeight, 13, onTap)
}

// Link is a minor action.
func Link(label string, onTap func()) *Button {
	return labelled(Body(label), Look{Clear, Hover, Clear, AccentInk}, 26, 6, onTap)
}

// IconButton is an action shown as a glyph alone.
func IconButton(name string, glyph Glyph, onTap func()) *Button {
	icon := NewIcon(glyph, Muted)
	b := Pressable(name, Look{Clear, Hover, Clear, Muted}, Pad(7, 7, icon), onTap)
	b.icon = icon
	return b
}

// NavLink leads to a section of the window.
func NavLink(label string, glyph Glyph, onTap func()) *Button {
	b := labelled(Body(label), Look{}, controlHeight, 10, onTap).With(glyph)
	b.row.Layout = row{gap: 10}
	b.SetCurrent(false)
	return b
}

// SetCurrent marks a NavLink as the section in view.
func (b *Button) SetCurrent(current bool) {
	if current {
		b.SetLook(Look{AccentSoft, AccentSoft, Clear, AccentInk})
	} else {
		b.SetLook(Look{Clear, Hover, Clear, Muted})
	}
}

// With puts a glyph before the label.
func (b *Button) With(glyph Glyph) *Button {
	b.icon.Set(glyph, b.look.Ink)
	b.icon.Show()
	return b
}

// SetLook repaints the button.
func (b *Button) SetLook(look Look) {
	if look != b.look {
		b.look = look
		b.paint()
	}
}

// SetEnabled allows or refuses presses.
func (b *Button) SetEnabled(enabled bool) {
	b.disabled = !enabled
	b.paint()
}

func (b *Button) paint() {
	look := b.look
	if b.disabled {
		look.Ink = Faint
		if look.Fill == Accent {
			look.Fill = Sunken
		}
	} else if b.hovered {
		look.Fill = look.HoverFill
	}
	recolour(b.back, look.Fill, look.Edge)
	b.ring.Hidden = !b.ringed
	if b.ring.StrokeColor = AccentInk; b.look.Fill == Accent {
		b.ring.StrokeColor = Ink
	}
	if b.label != nil {
		b.label.In(look.Ink)
	}
	if b.icon != nil {
		b.icon.Set(b.icon.glyph, look.Ink)
	}
	b.back.Refresh()
}

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(*fyne.PointEvent) {
	if b.disabled {
		return
	}
	c := canvasOf(b.back)
	b.OnTap()
	if c != nil {
		Settle(c)
	}
}

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeySpace || IsEnter(e) {
		b.Tapped(nil)
		return
	}
	passUp(b.back, e)
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	if b.ringed = !b.hovered; b.ringed {
		b.paint()
		Reveal(canvasOf(b.back), b.back)
	}
}

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() { b.ringed = false; b.paint() }

// TypedRune implements fyne.Focusable.
func (b *Button) TypedRune(rune) {}

// MouseIn implements desktop.Hoverable.
func (b *Button) MouseIn(*desktop.MouseEvent) { b.hovered = true; b.paint() }

// MouseMoved implements desktop.Hoverable.
func (b *Button) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (b *Button) MouseOut() { b.hovered = false; b.paint() }

// Disabled, Enable and Disable implement fyne.Disableable, so that Tab skips a disabled button.
func (b *Button) Disabled() bool { return b.disabled }
func (b *Button) Enable()        { b.SetEnabled(true) }
func (b *Button) Disable()       { b.SetEnabled(false) }

// IsEnter reports whether e is either Enter key.
func IsEnter(e *fyne.KeyEvent) bool { return e.Name == fyne.KeyReturn || e.Name == fyne.KeyEnter }

// passUp gives the window a key that the focused control has no use for.
func passUp(from Object, e *fyne.KeyEvent) {
	if c := canvasOf(from); c != nil && c.OnTypedKey() != nil {
		c.OnTypedKey()(e)
	}
}
