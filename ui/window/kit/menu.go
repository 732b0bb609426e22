package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// MenuItem is one line of a menu.
type MenuItem struct {
	Label             string
	Checked, Disabled bool
	Action            func()
}

// Overlay is a dialog or a menu. The window passes it the keys that no control has taken.
type Overlay interface{ Key(*fyne.KeyEvent) }

// menu covers the window, so that a click anywhere else closes it.
type menu struct {
	composite
	canvas fyne.Canvas
}

// ShowMenu drops a menu down from the button.
func (b *Button) ShowMenu(items ...MenuItem) {
	m := &menu{canvas: canvasOf(b.back)}
	lines := Column(0)
	var chosen *Button
	for _, item := range items {
		mark := NewIcon(Check, AccentInk)
		mark.Hidden = !item.Checked
		label := Body(item.Label)
		line := Pressable(item.Label, Look{Clear, Hover, Clear, Ink}, Pad(6, 8, Row(8, label, Grow(), mark)), func() {
			m.Tapped(nil)
			item.Action()
		})
		line.label = label
		if line.SetEnabled(!item.Disabled); item.Checked {
			chosen = line
		}
		lines.Objects = append(lines.Objects, line)
	}
	sheet := Layers(Inset(2, -2, -4, -2, shape(Shadow, Clear, cardRadius+2)), shape(Surface, Outline, cardRadius), Scroll(Pad(4, 4, lines)))
	m.root = container.New(dropDown{b, lines}, sheet)
	m.ExtendBaseWidget(m)
	m.canvas.Overlays().Add(m)
	m.Resize(m.canvas.Size())
	if chosen == nil {
		return
	}
	if Reveal(m.canvas, chosen); b.ringed {
		m.canvas.Focus(chosen)
	}
}

// Tapped closes the menu.
func (m *menu) Tapped(*fyne.PointEvent) { m.canvas.Overlays().Remove(m) }

func (m *menu) Key(e *fyne.KeyEvent) {
	switch e.Name {
	case fyne.KeyEscape:
		m.Tapped(nil)
	case fyne.KeyDown:
		m.canvas.FocusNext()
	case fyne.KeyUp:
		m.canvas.FocusPrevious()
	}
}

// dropDown puts a menu under its button, or as near as the window allows.
type dropDown struct {
	anchor *Button
	lines  Object
}

func (dropDown) MinSize([]Object) fyne.Size { return fyne.Size{} }

func (d dropDown) Layout(objects []Object, room fyne.Size) {
	const margin, narrowest, widest = 8, 170, 360
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(d.anchor.back).Add(d.anchor.Size())
	width := min(widest, max(narrowest, d.anchor.Size().Width, d.lines.MinSize().Width+margin))
	height := min(heightAt(objects[0], width), room.Height-2*margin)
	place(objects[0], max(margin, corner.X-width), min(corner.Y+4, room.Height-height-margin), width, height)
}
