package window

import "patchbay/ui/window/kit"

// show replaces the page at once.
func (w *window) show(p page) {
	w.screen.CloseOverlays()
	w.native.Canvas().Unfocus()
	w.work.stopJobs()
	w.page = p
	w.dialogs.notes.Set(nil)
	w.stage.Set(p.view)
	kit.SetVisible(w.sidebar.view, p.section != "")
	w.update()
	kit.Settle(w.native.Canvas())
	w.dialogs.focus(w.page.first)
}

// open is show for a step that the user takes, which must not lose an edit.
func (w *window) open(p page) { w.leave(func() { w.show(p) }) }

func (w *window) close() { w.leave(w.native.Close) }

func (w *window) leave(then func()) {
	w.native.Canvas().Unfocus() // A box that saves when it loses the focus does so now.
	w.work.afterSaves(func() { w.dialogs.confirmDiscard(w.hasUnsaved(), then) })
}

func (w *window) hasUnsaved() bool {
	for _, d := range w.screen.Dialogs() {
		if d.Unsaved != nil && d.Unsaved() {
			return true
		}
	}
	return w.page.unsaved != nil && w.page.unsaved()
}
