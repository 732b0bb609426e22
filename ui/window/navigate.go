package window

import (
	"slices"

	"patchbay/ui/window/kit"
)

// show replaces the page at once.
func (w *window) show(p page) {
	for _, overlay := range slices.Clone(w.canvas.Overlays().List()) {
		w.canvas.Overlays().Remove(overlay)
	}
	w.canvas.Unfocus()
	for j := range w.jobs {
		j.stop()
	}
	w.page = p
	w.notes.Set(nil)
	w.stage.Set(p.view)
	kit.SetVisible(w.sidebar.view, p.section != "")
	w.update()
	kit.Settle(w.canvas)
	w.focus(p.first)
}

// open is show for a step that the user takes, which must not lose an edit.
func (w *window) open(p page) { w.leave(func() { w.show(p) }) }

func (w *window) close() { w.leave(w.native.Close) }

func (w *window) leave(then func()) {
	w.canvas.Unfocus() // a box that saves at once does so now
	w.afterSaves(func() { w.unlessUnsaved(w.hasUnsaved(), then) })
}

func (w *window) hasUnsaved() bool {
	for _, overlay := range w.canvas.Overlays().List() {
		if d, ok := overlay.(*kit.Dialog); ok && d.Unsaved != nil && d.Unsaved() {
			return true
		}
	}
	return w.page.unsaved != nil && w.page.unsaved()
}

func (w *window) unlessUnsaved(unsaved bool, then func()) {
	if w.question != nil {
		w.question.Close() // the latest request counts
	}
	if !unsaved {
		then()
		return
	}
	w.question = w.confirm("Discard your changes?", "What you changed here has not been saved.", "Discard", then)
}
