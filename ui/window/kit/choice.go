package kit

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// Check is a Fyne Check whose label stands elsewhere.
type Check struct {
	widget.Check
	Name string
}

// NewCheck returns an empty Check that calls onChange when the user changes it.
func NewCheck(name string, onChange func(on bool)) *Check {
	c := &Check{Name: name}
	c.OnChanged = func(on bool) { runAndSettle(c, func() { onChange(on) }) }
	c.ExtendBaseWidget(c)
	return c
}

// Mark sets the state without calling onChange.
func (c *Check) Mark(on bool) {
	if c.Checked != on {
		c.Checked = on
		c.Refresh()
	}
}

// Value returns "true" or "false".
func (c *Check) Value() string { return strconv.FormatBool(c.Checked) }

// Set is Mark for a value as Value returns it.
func (c *Check) Set(value string) { c.Mark(value == "true") }

// TypedKey implements fyne.Focusable.
func (c *Check) TypedKey(e *fyne.KeyEvent) { passToWindow(c, e) }

// FocusGained implements fyne.Focusable.
func (c *Check) FocusGained() {
	c.Check.FocusGained()
	Reveal(canvasOf(c), c)
}

// Option is a value with the words that stand for it.
type Option struct{ Value, Label string }

// Select is a Fyne Select whose options have values apart from their labels.
type Select struct {
	widget.Select
	Name     string
	OnChange func(value string)
	// OnOpen, if set, replaces the menu with another way to choose.
	OnOpen func()

	options []Option
	value   string
}

// NewSelect returns a Select. It calls onChange, which may be nil, when the user chooses.
func NewSelect(name string, options []Option, value string, onChange func(string)) *Select {
	s := &Select{Name: name, OnChange: onChange, value: value}
	s.PlaceHolder = " " // Fyne would put English words in place of none.
	s.OnChanged = func(string) { s.Choose(s.options[s.SelectedIndex()].Value) }
	s.ExtendBaseWidget(s)
	s.SetChoices(options)
	return s
}

// SetChoices replaces the options.
func (s *Select) SetChoices(options []Option) {
	s.options, s.Options = options, nil
	for _, option := range options {
		s.Options = append(s.Options, option.Label)
	}
	s.Set(s.value)
}

// Value returns the chosen value.
func (s *Select) Value() string { return s.value }

// Set shows value without calling OnChange. A value that is no option shows as it is.
func (s *Select) Set(value string) {
	label := value
	for _, option := range s.options {
		if option.Value == value {
			label = option.Label
		}
	}
	s.value = value
	if label != s.Selected {
		s.Selected = label
		s.Refresh()
	}
}

// Choose sets value as the user would.
func (s *Select) Choose(value string) {
	s.Set(value)
	if s.OnChange != nil {
		runAndSettle(s, func() { s.OnChange(value) })
	}
}

// Tapped implements fyne.Tappable.
func (s *Select) Tapped(e *fyne.PointEvent) {
	if s.OnOpen != nil {
		runAndSettle(s, s.OnOpen)
		return
	}
	s.Select.Tapped(e)
}

// TypedKey opens the menu. Left and Right are ignored, because each step would be saved.
func (s *Select) TypedKey(e *fyne.KeyEvent) {
	if e.Name == fyne.KeySpace || e.Name == fyne.KeyUp || e.Name == fyne.KeyDown || IsEnter(e) {
		s.Tapped(nil)
		return
	}
	passToWindow(s, e)
}

// FocusGained implements fyne.Focusable.
func (s *Select) FocusGained() {
	s.Select.FocusGained()
	Reveal(canvasOf(s), s)
}

// CreateRenderer gives the Select the edge that a text box has.
func (s *Select) CreateRenderer() fyne.WidgetRenderer {
	renderer := s.Select.CreateRenderer()
	if background, ok := renderer.Objects()[0].(*canvas.Rectangle); ok {
		background.StrokeColor, background.StrokeWidth = InputEdge, 1
	}
	return renderer
}

// Segments shows a few options side by side, with the one at index chosen marked.
func Segments(chosen int, onChange func(index int), labels ...string) Object {
	row := Row(0)
	mark := func(chosen int) {
		for _, o := range row.Objects {
			o.(*Button).SetBacking(Clear, Clear)
		}
		row.Objects[chosen].(*Button).SetBacking(Raised, Outline)
	}
	for i, label := range labels {
		row.Objects = append(row.Objects, newButton(label, widget.LowImportance, Clear, Clear, func() {
			mark(i)
			onChange(i)
		}))
	}
	mark(chosen)
	return Layers(shape(Sunken, Clear, controlRadius), row)
}

// Disclosure hides content under a Button, and builds it when first opened. Fyne's
// Accordion does not serve: its header drops the focus, and takes neither Enter nor Escape.
type Disclosure struct {
	composite
	header *Button
	body   *Slot
	build  func() Object
}

// NewDisclosure returns a closed Disclosure.
func NewDisclosure(title string, build func() Object) *Disclosure {
	d := &Disclosure{body: NewSlot(), build: build}
	d.header = Flat(title, func() { d.SetOpen(!d.body.Visible()) }).With(Forward)
	d.root = Column(4, Row(0, d.header), d.body)
	d.ExtendBaseWidget(d)
	return d
}

// SetOpen shows or hides the content.
func (d *Disclosure) SetOpen(open bool) {
	arrow := Forward
	if open {
		arrow = Down
		d.body.Draw(d.build)
	}
	d.header.With(arrow).Refresh()
	SetVisible(d.body, open)
}
