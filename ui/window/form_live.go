package window

import (
	"context"
	"strconv"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/ui/window/kit"
)

// controlWidth is the width of the controls at the right of a list of settings.
const controlWidth = 220

// storer saves one value.
type storer func(ctx context.Context, value string) (editor.Notes, error)

// liveForm is a form with no Save button: each input is saved as it changes.
// Its methods give an input a control, and return that ready for kit.NewSetting.
type liveForm struct {
	form
	work *worker
}

func (f *liveForm) entry(in *input, entry *kit.Entry, store storer) kit.Object {
	in.control, entry.OnDone = entry, f.saveAtOnce(in, store)
	entry.Keys = func(e *fyne.KeyEvent) bool {
		undo := e.Name == fyne.KeyEscape && in.edited()
		if undo {
			in.revert()
			kit.Settle(f.work.thread.canvas)
		}
		return undo
	}
	return kit.Sized(controlWidth, 0, entry)
}

func (f *liveForm) choice(in *input, choices *kit.Select, store storer) kit.Object {
	in.control, choices.OnChange = choices, f.saveAtOnce(in, store)
	return kit.Sized(controlWidth, 0, choices)
}

func (f *liveForm) check(in *input, label string, store storer) kit.Object {
	save := f.saveAtOnce(in, store)
	box := kit.NewCheck(label, func(on bool) { save(strconv.FormatBool(on)) })
	in.control = box
	return box
}

// saveAtOnce returns the handler that saves an input. A refused value stays in
// a text box, with the reason beside it.
func (f *liveForm) saveAtOnce(in *input, store storer) func(string) {
	return func(value string) {
		in.field.SetProblem("")
		if value == in.expected() {
			return
		}
		in.sent = append(in.sent, value)
		f.work.save(func(ctx context.Context) (editor.Notes, error) { return store(ctx, value) }, func(err error) {
			in.sent = in.sent[1:]
			if len(in.sent) > 0 {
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
