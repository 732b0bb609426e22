package window

import (
	"slices"

	"patchbay/ui/window/kit"
)

// control is a widget whose value is text, as a person would type it on the command line.
type control interface {
	Value() string
	Set(string)
}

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

// expected is what will be stored once the saves under way are over.
func (in *input) expected() string {
	if len(in.sent) > 0 {
		return in.sent[len(in.sent)-1]
	}
	return in.saved
}

// follow shows a change made elsewhere, unless the user has one of their own here.
func (in *input) follow() {
	edited := in.edited() || len(in.sent) > 0
	in.saved = in.stored()
	if !edited {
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

// editedSince returns a function that reports whether the user has edited the form
// since now. Slow work asks it before it leaves the page.
func (f *form) editedSince() func() bool {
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

// showError shows err beside the field that it is about, and returns that input, if there is one.
func (f *form) showError(err error) *input {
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
