package window

import (
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"patchbay/app"
	"patchbay/ui/window/kit"
)

// control is a widget whose value is text, as a person would type it on the command line.
type control interface {
	Value() string
	Set(string)
}

// toggle is a switch as a control.
type toggle struct{ *kit.Switch }

func (t toggle) Value() string    { return strconv.FormatBool(t.On()) }
func (t toggle) Set(value string) { t.Switch.Set(value == "true") }

// input ties a control to a stored value.
type input struct {
	name    string
	control control
	field   *kit.Field
	stored  func() string
	saved   string   // what stored last returned
	sent    []string // values on their way to being saved, oldest first
}

func (in *input) edited() bool { return in.control.Value() != in.saved }

// due is what will be stored once the saves under way are over.
func (in *input) due() string {
	if len(in.sent) > 0 {
		return in.sent[len(in.sent)-1]
	}
	return in.saved
}

// follow shows a change made elsewhere, unless the user has one of their own here.
func (in *input) follow() {
	edited := in.edited() || len(in.sent) > 0
	if in.saved = in.stored(); !edited {
		in.control.Set(in.saved)
	}
}

func (in *input) revert() {
	in.control.Set(in.saved)
	in.field.SetProblem("")
}

// form is a page's inputs.
type form struct{ inputs []*input }

func (f *form) add(in *input) *kit.Field {
	in.saved = in.stored()
	in.control.Set(in.saved)
	f.inputs = append(f.inputs, in)
	return in.field
}

func (f *form) find(name string) *input {
	if i := slices.IndexFunc(f.inputs, func(in *input) bool { return in.name == name }); i >= 0 {
		return f.inputs[i]
	}
	return nil
}

func (f *form) unsaved() bool { return slices.ContainsFunc(f.inputs, (*input).edited) }

// watch returns a function that reports whether the user has edited the form
// since now. Slow work asks it before it leaves the page.
func (f *form) watch() func() bool {
	before := map[*input]string{}
	for _, in := range f.inputs {
		before[in] = in.control.Value()
	}
	return func() bool {
		return slices.ContainsFunc(f.inputs, func(in *input) bool { return in.edited() && in.control.Value() != before[in] })
	}
}

func (f *form) follow() {
	for _, in := range f.inputs {
		in.follow()
	}
}

// blame shows err beside the field that it is about, and returns that input, if there is one.
func (f *form) blame(err error) *input {
	for _, in := range f.inputs {
		in.field.SetProblem("")
	}
	name, text := problemOf(err)
	in := f.find(name)
	if in != nil {
		in.field.SetProblem(text)
	}
	return in
}

// focus puts the cursor in a control, once the page has been laid out.
func (w *window) focus(c control) {
	if target, ok := c.(fyne.Focusable); ok {
		kit.Settle(w.canvas)
		w.canvas.Focus(target)
	}
}

// storer saves one value.
type storer func(ctx context.Context, value string) (app.Notes, error)

// saveAtOnce returns the handler for an input that has no Save button. A refused
// value stays in a text box, with the reason beside it.
func (w *window) saveAtOnce(in *input, store storer) func(string) {
	return func(value string) {
		if in.field.SetProblem(""); value == in.due() {
			return
		}
		in.sent = append(in.sent, value)
		w.save(func(ctx context.Context) (app.Notes, error) { return store(ctx, value) }, func(err error) {
			if in.sent = in.sent[1:]; len(in.sent) > 0 {
				return
			}
			_, typed := in.control.(*kit.Entry)
			if in.control.Value() == value && (err == nil || !typed) {
				in.revert()
			}
			_, problem := problemOf(err)
			in.field.SetProblem(problem)
		})
	}
}

// controlWidth is the width of the controls at the right of a list of settings.
const controlWidth = 220

// The next three give in a control that saves at once, and return it ready for a kit.NewSetting.

func (w *window) liveEntry(in *input, entry *kit.Entry, store storer) kit.Object {
	in.control, entry.OnDone = entry, w.saveAtOnce(in, store)
	entry.Keys = func(e *fyne.KeyEvent) bool {
		undo := e.Name == fyne.KeyEscape && in.edited()
		if undo {
			in.revert()
			kit.Settle(w.canvas)
		}
		return undo
	}
	return kit.Sized(controlWidth, 0, entry)
}

func (w *window) liveSelect(in *input, choices *kit.Select, store storer) kit.Object {
	in.control, choices.OnChange = choices, w.saveAtOnce(in, store)
	return kit.Sized(controlWidth, 0, choices)
}

func (w *window) liveSwitch(in *input, label string, store storer) kit.Object {
	save := w.saveAtOnce(in, store)
	flip := kit.NewSwitch(label, false, func(on bool) { save(strconv.FormatBool(on)) })
	in.control = toggle{flip}
	return flip
}

// modelSelect is a Select that opens the model picker.
func (w *window) modelSelect(label, none string, suits modelFilter) *kit.Select {
	choice := kit.NewSelect(label, []kit.Option{{Label: none}}, "", nil)
	choice.OnTap = func() { w.pickModel(label, none, suits, choice.Choose) }
	return choice
}
