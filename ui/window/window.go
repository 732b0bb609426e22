package window

import (
	"context"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"patchbay/app"
	"patchbay/app/product"
	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

const (
	startWidth, startHeight       = 960, 660
	smallestWidth, smallestHeight = 760, 500
)

// window shows one page at a time beside the sidebar. Pages never see it: pages.go
// gives each the parts that it needs. It belongs to the UI thread.
type window struct {
	app     *app.App
	data    *snapshot
	work    *worker
	dialogs *dialogs
	actions *actions
	// nearby is where to look for local servers.
	nearby []catalog.LocalServer

	toolkit       fyne.App
	native        fyne.Window
	screen        *kit.Screen
	theme         *kit.Theme
	page          page
	sidebar       *sidebar
	stage         *kit.Slot
	settingsError *kit.Slot
	// nextStepWanted is set from the tray's click on a problem until the proxy's status is known.
	nextStepWanted bool
}

// page is what fills the window beside the sidebar. The functions are optional.
type page struct {
	section       string // marked in the sidebar; empty hides the sidebar
	view          kit.Object
	update        func() // shows the present state
	unsaved       func() bool
	enter, escape func()
	first         control // gets the cursor
}

// newWindow opens the window. The function post must run its argument on the UI thread.
func newWindow(ctx context.Context, a *app.App, toolkit fyne.App, post func(func()), nearby []catalog.LocalServer) *window {
	w := &window{app: a, toolkit: toolkit, nearby: nearby, data: &snapshot{files: readFiles(a)}, stage: kit.NewSlot(), settingsError: kit.NewSlot()}
	w.applyTheme()
	w.applyLanguage()
	w.native = toolkit.NewWindow(product.Name)
	w.screen = kit.NewScreen(w.native)
	thread := uiThread{ctx: ctx, post: post, canvas: w.native.Canvas()}
	follow := &follower{app: a, data: w.data, thread: thread, onChange: w.update}
	w.dialogs = newDialogs(toolkit, w.screen, thread)
	w.work = newWorker(thread, w.dialogs, follow.reread)
	w.actions = &actions{app: a, data: w.data, work: w.work, dialogs: w.dialogs}
	w.sidebar = w.newSidebar()

	content := kit.Layers(kit.Column(0, kit.Grow(w.stage), w.settingsError, w.dialogs.notes), w.dialogs.toasts)
	w.native.SetContent(w.screen.Root(kit.Sized(smallestWidth, smallestHeight, kit.BesideSidebar(w.sidebar.view, content))))
	w.native.Resize(fyne.NewSize(startWidth, startHeight))
	w.native.SetCloseIntercept(w.close)
	w.bindKeys()
	w.show(w.firstPage())
	w.work.keepRunning(follow.watchFiles)
	w.work.keepRunning(follow.watchProxy)
	return w
}

func (w *window) firstPage() page {
	if len(w.data.state.Settings.Gateways) == 0 && w.data.state.SettingsErr == nil {
		return w.setup(true)
	}
	return w.home()
}

func (w *window) applyTheme() {
	wanted := kit.Theme{Appearance: w.data.state.Settings.Appearance}
	if w.theme == nil || *w.theme != wanted {
		w.theme = &wanted
		w.toolkit.Settings().SetTheme(wanted)
	}
}

// update shows the present snapshot.
func (w *window) update() {
	w.applyTheme()
	newLanguage := w.applyLanguage()
	w.sidebar.update(w.page.section)
	problem := w.data.state.SettingsErr
	w.settingsError.Draw(func() kit.Object {
		if problem == nil {
			return nil
		}
		return footBanner(errorBanner(i18n.T("%s. The last good settings stay in use until the file is corrected.", problem)))
	}, problem, i18n.Chinese())
	if w.page.update != nil {
		w.page.update()
	}
	if newLanguage {
		w.rebuildPage()
	}
	if w.nextStepWanted && w.data.heard {
		w.nextStepWanted = false
		w.healthReport().takeNextStep()
	}
}

func (w *window) bindKeys() {
	canvas := w.native.Canvas()
	canvas.SetOnTypedKey(func(e *fyne.KeyEvent) {
		open := w.screen.Dialogs()
		switch {
		case len(open) > 0:
			open[len(open)-1].Key(e)
		case e.Name == fyne.KeyEscape && w.page.escape != nil:
			w.page.escape()
		case kit.IsEnter(e) && w.page.enter != nil:
			w.page.enter()
		default:
			kit.ScrollByKey(w.stage, e)
		}
		kit.Settle(canvas)
	})
	canvas.AddShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyW, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { w.close() })
	for i := range w.sections() {
		digit := &desktop.CustomShortcut{KeyName: fyne.KeyName(strconv.Itoa(i + 1)), Modifier: fyne.KeyModifierShortcutDefault}
		canvas.AddShortcut(digit, func(fyne.Shortcut) {
			if w.sidebar.view.Visible() {
				w.open(w.sections()[i].build())
			}
		})
	}
}
