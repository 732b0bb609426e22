package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"patchbay/ui/i18n"
)

// Entry is a Fyne Entry that leaves Tab, Escape and, on a single line, Enter to the window.
type Entry struct {
	widget.Entry
	Name string
	// OnEdit is called when the user changes the text, and OnDone when they
	// press Enter or move on.
	OnEdit, OnDone func(text string)
	// Keys may take a key before the box does.
	Keys    func(*fyne.KeyEvent) bool
	setting bool
}

// NewEntry returns an empty single-line box.
func NewEntry(name, placeholder string) *Entry {
	e := &Entry{Name: name}
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.OnChanged = func(text string) {
		if !e.setting {
			e.report(e.OnEdit)
		}
	}
	e.ExtendBaseWidget(e)
	return e
}

// NewSecret returns a box that masks its text, with no way to reveal it.
func NewSecret(name, placeholder string) *Entry {
	e := NewEntry(name, placeholder)
	e.Password, e.ActionItem = true, trailing(Lock)
	return e
}

// NewSearch returns a box that filters a list.
func NewSearch(placeholder string, onEdit func(string)) *Entry {
	e := NewEntry(i18n.T("Search"), placeholder)
	e.OnEdit, e.ActionItem = onEdit, trailing(Search)
	return e
}

// trailing is a mark at the right end of a box.
func trailing(glyph Glyph) Object { return Inset(0, 8, 0, 0, Row(0, Grow(), NewIcon(glyph, Faint))) }

// NewArea returns a box of several lines.
func NewArea(name, placeholder string, rows int) *Entry {
	e := NewEntry(name, placeholder)
	e.MultiLine, e.Wrapping = true, fyne.TextWrapWord
	e.SetMinRowsVisible(rows)
	return e
}

// Value returns the text.
func (e *Entry) Value() string { return e.Text }

// Set replaces the text without calling OnEdit.
func (e *Entry) Set(text string) {
	if text != e.Text {
		e.setting = true
		e.SetText(text)
		e.setting = false
	}
}

func (e *Entry) report(to func(string)) {
	if to != nil {
		runAndSettle(e, func() { to(e.Text) })
	}
}

// CreateRenderer fills the border, whose clear inside the GPU would blend into a dark fringe.
func (e *Entry) CreateRenderer() fyne.WidgetRenderer {
	renderer := e.Entry.CreateRenderer()
	for _, o := range renderer.Objects() {
		if border, ok := o.(*canvas.Rectangle); ok && border.StrokeWidth > 0 {
			border.FillColor = Surface
		}
	}
	return renderer
}

// AcceptsTab implements fyne.Tabbable.
func (e *Entry) AcceptsTab() bool { return false }

// FocusGained implements fyne.Focusable.
func (e *Entry) FocusGained() {
	e.Entry.FocusGained()
	Reveal(canvasOf(e), e)
}

// FocusLost implements fyne.Focusable.
func (e *Entry) FocusLost() {
	e.Entry.FocusLost()
	e.report(e.OnDone)
}

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(key *fyne.KeyEvent) {
	enter := IsEnter(key) && !e.MultiLine
	switch {
	case e.Keys != nil && e.Keys(key):
	case enter && e.OnDone != nil:
		e.report(e.OnDone)
	case enter || key.Name == fyne.KeyEscape:
		passToWindow(e, key)
	default:
		e.Entry.TypedKey(key)
	}
}

// TypedShortcut leaves the window's own shortcuts to the window.
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	e.Entry.TypedShortcut(shortcut)
	_, custom := shortcut.(*desktop.CustomShortcut)
	if window, ok := canvasOf(e).(fyne.Shortcutable); ok && custom {
		window.TypedShortcut(shortcut)
	}
}

// Field is a control with its label, its help and a place for what is wrong with it.
type Field struct {
	composite
	problem *Text
}

func newField(layout func(problem Object) *fyne.Container) *Field {
	f := &Field{problem: Small("").In(Bad).Wrap().Say("")}
	f.root = layout(f.problem)
	f.ExtendBaseWidget(f)
	return f
}

// NewField puts the label above the control, and extras at the label's right.
func NewField(label, help string, control Object, extras ...Object) *Field {
	return newField(func(problem Object) *fyne.Container {
		head := Row(6, Grow(Strong(label)))
		if len(extras) > 0 {
			// The negative margins take back the padding of links, which would make the row taller.
			head.Objects = append(head.Objects, Inset(-8, -8, -8, 0, Row(0, extras...)))
		}
		return Column(5, head, control, problem, Small("").Wrap().Say(help))
	})
}

// NewSetting puts the label and help at the left of the control, and extras after the label.
func NewSetting(label, help string, control Object, extras ...Object) *Field {
	return newField(func(problem Object) *fyne.Container {
		head := Row(8, append([]Object{Body(label)}, extras...)...)
		return Column(4, Row(20, Grow(Column(1, head, Small("").Wrap().Say(help))), control), problem)
	})
}

// SetProblem shows what is wrong; empty text clears it.
func (f *Field) SetProblem(text string) { f.problem.Say(text) }
