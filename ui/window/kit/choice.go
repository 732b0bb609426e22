package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

// Switch is on or off.
type Switch struct {
	Button
	OnChange func(on bool)
	on       bool
	knob     *fyne.Container
}

// NewSwitch returns a switch that calls onChange when the user flips it.
func NewSwitch(name string, on bool, onChange func(on bool)) *Switch {
	s := &Switch{OnChange: onChange, knob: Layers(&canvas.Circle{FillColor: OnAccent})}
	s.build(s, name, Look{}, Sized(34, 20, s.knob), func() {
		s.Set(!s.on)
		s.OnChange(s.on)
	})
	s.back.CornerRadius, s.ring.CornerRadius = 10, 10
	s.Set(on)
	return s
}

// On reports the position.
func (s *Switch) On() bool { return s.on }

// Set moves the switch without calling OnChange.
func (s *Switch) Set(on bool) {
	s.on = on
	look, knob := Look{Outline, Faint, Clear, Ink}, frame{top: 3, bottom: 3, left: 3, right: 17}
	if on {
		look, knob.left, knob.right = Look{Accent, AccentHover, Clear, Ink}, 17, 3
	}
	s.knob.Layout = knob
	knob.Layout(s.knob.Objects, fyne.NewSize(34, 20))
	s.SetLook(look)
}

// Option is a value with the words that stand for it.
type Option struct{ Value, Label string }

// Select shows one value, and a list of the others when pressed.
type Select struct {
	Button
	Options  []Option
	OnChange func(value string)
	value    string
	shown    *Text
}

// NewSelect returns a Select that drops down a menu. Replace OnTap to choose some other way.
func NewSelect(name string, options []Option, value string, onChange func(string)) *Select {
	s := &Select{Options: options, OnChange: onChange, shown: Body("")}
	content := Sized(0, controlHeight, Pad(0, 9, Row(6, Grow(s.shown), NewIcon(Down, Muted))))
	s.build(s, name, Look{Surface, Sunken, Outline, Ink}, content, s.open)
	s.Set(value)
	return s
}

// Value returns the chosen value.
func (s *Select) Value() string { return s.value }

// Set shows value without calling OnChange.
func (s *Select) Set(value string) {
	s.value = value
	label := value
	for _, option := range s.Options {
		if option.Value == value {
			label = option.Label
		}
	}
	s.shown.Set(label)
}

// Choose sets value as the user would.
func (s *Select) Choose(value string) {
	s.Set(value)
	s.OnChange(value)
}

func (s *Select) open() {
	items := make([]MenuItem, len(s.Options))
	for i, option := range s.Options {
		items[i] = MenuItem{Label: option.Label, Checked: option.Value == s.value, Action: func() { s.Choose(option.Value) }}
	}
	s.ShowMenu(items...)
}

// Segmented shows a few options side by side.
type Segmented struct {
	composite
	buttons []Object
}

// Segments returns a Segmented with its first option chosen.
func Segments(onChange func(index int), labels ...string) *Segmented {
	s := &Segmented{}
	for i, label := range labels {
		s.buttons = append(s.buttons, labelled(Body(label), Look{}, controlHeight-6, 11, func() { s.Set(i); onChange(i) }))
	}
	s.root = Layers(shape(Sunken, Clear, controlRadius+2), Pad(3, 3, Row(2, s.buttons...)))
	s.ExtendBaseWidget(s)
	s.Set(0)
	return s
}

// Set marks an option without calling onChange.
func (s *Segmented) Set(chosen int) {
	for i, o := range s.buttons {
		look := Look{Clear, Hover, Clear, Muted}
		if i == chosen {
			look = Look{Raised, Raised, Outline, Ink}
		}
		o.(*Button).SetLook(look)
	}
}

// Disclosure hides content under a title. The content is built when first opened.
type Disclosure struct {
	composite
	arrow *Icon
	body  *Slot
	build func() Object
}

// NewDisclosure returns a closed Disclosure.
func NewDisclosure(title string, build func() Object) *Disclosure {
	d := &Disclosure{arrow: NewIcon(Forward, Muted), body: NewSlot(), build: build}
	head := Pressable(title, Look{Clear, Hover, Clear, Ink}, Inset(5, 8, 5, 2, Row(4, d.arrow, Strong(title))), func() {
		d.SetOpen(!d.body.Visible())
	})
	d.root = Column(8, Row(0, head), d.body)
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
	d.arrow.Set(arrow, Muted)
	SetVisible(d.body, open)
}
