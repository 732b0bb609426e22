package window

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"patchbay/app"
	"patchbay/proxy/catalog"
	"patchbay/ui/window/kit"
)

const (
	startWidth, startHeight       = 960, 660
	smallestWidth, smallestHeight = 760, 500
)

// window is what the pages share. It belongs to the UI thread.
type window struct {
	ctx     context.Context
	app     *app.App
	toolkit fyne.App
	native  fyne.Window
	canvas  fyne.Canvas
	post    func(func()) // runs a function on the UI thread
	// nearby is where to look for local servers.
	nearby []catalog.LocalServer

	files
	live    app.Live
	heard   bool       // live has been filled in
	reading sync.Mutex // keeps readings of the disk in order

	workers sync.WaitGroup
	saved   chan struct{} // closes when the latest save is over
	saving  bool
	jobs    map[*job]bool

	theme      *kit.Theme
	page       page
	sidebar    *sidebar
	stage      *kit.Slot
	trouble    *kit.Slot // a settings file that cannot be used
	notes      *kit.Slot
	question   *kit.Dialog // about unsaved edits
	toasts     *kit.Slot
	toastTimer *time.Timer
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

func newWindow(ctx context.Context, a *app.App, toolkit fyne.App, post func(func()), nearby []catalog.LocalServer) *window {
	w := &window{
		ctx: ctx, app: a, toolkit: toolkit, post: post, nearby: nearby, saved: make(chan struct{}), jobs: map[*job]bool{},
		stage: kit.NewSlot(), trouble: kit.NewSlot(), notes: kit.NewSlot(), toasts: kit.NewSlot(),
	}
	close(w.saved)
	w.files = w.read()
	w.applyTheme()
	w.native = toolkit.NewWindow(app.Name)
	w.canvas = w.native.Canvas()
	w.sidebar = w.newSidebar()
	content := kit.Layers(kit.Column(0, kit.Grow(w.stage), w.trouble, w.notes), w.toasts)
	w.native.SetPadded(false)
	w.native.SetContent(kit.Sized(smallestWidth, smallestHeight, kit.Panes(0, w.sidebar.view, kit.Grow(content))))
	w.native.Resize(fyne.NewSize(startWidth, startHeight))
	w.native.SetCloseIntercept(w.close)
	w.bindKeys()
	if len(w.state.Settings.Gateways) == 0 && w.state.SettingsErr == nil {
		w.show(w.setup(true))
	} else {
		w.show(w.home())
	}
	w.keepUp(func() error { return a.Watch(ctx, func(*app.State) { w.reread() }) })
	w.keepUp(func() error { return a.Follow(ctx, w.hear) })
	return w
}

func (w *window) applyTheme() {
	if wanted := (kit.Theme{Appearance: w.state.Settings.Appearance}); w.theme == nil || *w.theme != wanted {
		w.theme = &wanted
		w.toolkit.Settings().SetTheme(wanted)
	}
}

func (w *window) update() {
	w.sidebar.update()
	w.trouble.Draw(func() kit.Object {
		if w.state.SettingsErr == nil {
			return nil
		}
		return footBanner(errorBanner(w.state.SettingsErr.Error() + ". The last good settings stay in use until the file is corrected."))
	}, w.state.SettingsErr)
	if w.page.update != nil {
		w.page.update()
	}
}

// tell shows an operation's notes until they are dismissed or the page changes.
func (w *window) tell(notes app.Notes) {
	if len(notes) > 0 {
		w.notes.Set(footBanner(kit.Banner(kit.Info, kit.AccentInk, sentence(strings.Join(notes.Strings(), "\n")), kit.Link("OK", func() { w.notes.Set(nil) }))))
	}
}

func (w *window) bindKeys() {
	w.canvas.SetOnTypedKey(func(e *fyne.KeyEvent) {
		overlay, _ := w.canvas.Overlays().Top().(kit.Overlay)
		switch {
		case overlay != nil:
			overlay.Key(e)
		case e.Name == fyne.KeyEscape && w.page.escape != nil:
			w.page.escape()
		case kit.IsEnter(e) && w.page.enter != nil:
			w.page.enter()
		}
		kit.Settle(w.canvas)
	})
	w.canvas.AddShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyW, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { w.close() })
}

func (w *window) browse(address string) {
	target, err := url.Parse(address)
	if err == nil {
		err = w.toolkit.OpenURL(target)
	}
	if err != nil {
		w.copy("No browser opened, so the address was", address)
	}
}
