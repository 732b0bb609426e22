package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// Button is a Fyne Button on a backing of the theme's colours. It also takes
// Enter, keeps the focus after a key, and leaves other keys to the window.
type Button struct {
	widget.Button
	// Name is the label, or what a button without one does.
	Name string

	backing    *canvas.Rectangle
	fill, edge Tone
	focused    bool
}

func newButton(label string, importance widget.Importance, fill, edge Tone, onTap func()) *Button {
	b := &Button{Name: label, backing: shape(fill, edge, controlRadius), fill: fill, edge: edge}
	b.Text, b.Importance, b.OnTapped = label, importance, onTap
	b.ExtendBaseWidget(b)
	return b
}

// Primary is the one main action of a view.
func Primary(label string, onTap func()) *Button {
	return newButton(label, widget.HighImportance, Clear, Clear, onTap)
}

// Secondary is an ordinary action.
func Secondary(label string, onTap func()) *Button {
	return newButton(label, widget.MediumImportance, Surface, Outline, onTap)
}

// Danger is an action that removes something.
func Danger(label string, onTap func()) *Button {
	return newButton(label, widget.DangerImportance, Clear, Clear, onTap)
}

// Flat is a button with no edge, whose label starts at the left.
func Flat(label string, onTap func()) *Button {
	b := newButton(label, widget.LowImportance, Clear, Clear, onTap)
	b.Alignment = widget.ButtonAlignLeading
	return b
}

// IconButton is an action shown as a glyph alone.
func IconButton(name string, glyph Glyph, onTap func()) *Button {
	b := newButton(name, widget.LowImportance, Clear, Clear, onTap)
	b.Text, b.Icon = "", glyph.in(Muted)
	return b
}

// Tile is a button with content of its own in place of a label.
func Tile(name string, content Object, onTap func()) Object {
	b := newButton(name, widget.MediumImportance, Surface, Line, onTap)
	b.Text = ""
	return Layers(b, content)
}

// With puts a glyph before the label.
func (b *Button) With(glyph Glyph) *Button {
	tone := Ink
	if b.Importance == widget.HighImportance {
		tone = OnAccent
	}
	b.Icon = glyph.in(tone)
	return b
}

// SetBacking changes the colours behind the label, to mark the button as chosen.
func (b *Button) SetBacking(fill, edge Tone) {
	if fill != b.fill || edge != b.edge {
		b.fill, b.edge = fill, edge
		b.paintBacking()
	}
}

// SetEnabled allows or refuses presses.
func (b *Button) SetEnabled(enabled bool) {
	if enabled {
		b.Enable()
	} else {
		b.Disable()
	}
}

// ShowMenu drops a menu down from the button.
func (b *Button) ShowMenu(items ...*fyne.MenuItem) {
	for _, item := range items {
		if item.Disabled {
			item.Action = nil // Fyne lets the keyboard choose a disabled item.
		}
	}
	if menu := widget.NewPopUpMenu(fyne.NewMenu("", items...), canvasOf(b)); menu != nil {
		menu.ShowAtRelativePosition(fyne.NewPos(b.Size().Width-menu.Size().Width, b.Size().Height), b)
	}
}

// paintBacking rings a button that has the focus, because Fyne's tint does not show on a filled one.
func (b *Button) paintBacking() {
	const ringWidth = 2
	var outset float32
	recolour(b.backing, b.fill, b.edge)
	if b.focused {
		outset = ringWidth + 1
		b.backing.StrokeColor, b.backing.StrokeWidth = Accent, ringWidth
	}
	b.backing.CornerRadius = controlRadius + outset
	b.backing.Move(fyne.NewPos(-outset, -outset))
	b.backing.Resize(b.Size().AddWidthHeight(2*outset, 2*outset))
	b.backing.Refresh()
}

// AccessibilityLabel implements fyne.Accessible.
func (b *Button) AccessibilityLabel() string { return b.Name }

// Tapped implements fyne.Tappable.
func (b *Button) Tapped(*fyne.PointEvent) {
	if !b.Disabled() {
		runAndSettle(b, b.OnTapped)
	}
}

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeySpace || IsEnter(e) {
		b.Tapped(nil)
		return
	}
	passToWindow(b, e)
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	b.focused = true
	b.paintBacking()
	Reveal(canvasOf(b), b)
}

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() {
	b.focused = false
	b.paintBacking()
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	renderer := buttonRenderer{b.Button.CreateRenderer(), b}
	// Fyne drops a renderer that has been idle for a minute, and gives the next one no size.
	renderer.Layout(b.Size())
	return renderer
}

type buttonRenderer struct {
	fyne.WidgetRenderer
	button *Button
}

func (r buttonRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.button.paintBacking()
}

// MinSize gives a label more room at its sides than Fyne does.
func (r buttonRenderer) MinSize() fyne.Size {
	size := r.WidgetRenderer.MinSize()
	if r.button.Text != "" {
		size.Width += 8
	}
	return fyne.NewSize(ceil(size.Width), controlHeight)
}

func (r buttonRenderer) Objects() []Object {
	return append([]Object{r.button.backing}, r.WidgetRenderer.Objects()...)
}

// Link is a Fyne Hyperlink for a minor action. It takes keys as a Button does.
type Link struct{ widget.Hyperlink }

// NewLink returns a Link.
func NewLink(label string, onTap func()) *Link {
	l := &Link{widget.Hyperlink{Text: label}}
	l.OnTapped = func() { runAndSettle(l, onTap) }
	l.ExtendBaseWidget(l)
	return l
}

// TypedKey implements fyne.Focusable.
func (l *Link) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeySpace || IsEnter(e) {
		l.OnTapped()
		return
	}
	passToWindow(l, e)
}

// FocusGained implements fyne.Focusable.
func (l *Link) FocusGained() {
	l.Hyperlink.FocusGained()
	Reveal(canvasOf(l), l)
}
