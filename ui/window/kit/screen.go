package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Screen is the root layout of a window. It keeps the window's dialogs in
// order, and fits them to their content and to the window.
type Screen struct {
	canvas  fyne.Canvas
	dialogs []*Dialog // the front one is last
}

// NewScreen takes over the content of a window.
func NewScreen(window fyne.Window) *Screen {
	window.SetPadded(false)
	return &Screen{canvas: window.Canvas()}
}

// Root returns what the window must be given to show content.
func (s *Screen) Root(content Object) Object { return container.New(s, content) }

// Layout implements fyne.Layout.
func (s *Screen) Layout(objects []Object, size fyne.Size) {
	frame{}.Layout(objects, size)
	for _, d := range s.dialogs {
		d.fit(size)
	}
}

// MinSize implements fyne.Layout.
func (s *Screen) MinSize(objects []Object) fyne.Size { return frame{}.MinSize(objects) }

// Dialogs returns the open dialogs, with the front one last.
func (s *Screen) Dialogs() []*Dialog { return slices.Clone(s.dialogs) }

// CloseOverlays closes every dialog and menu.
func (s *Screen) CloseOverlays() {
	for _, d := range slices.Backward(s.Dialogs()) {
		d.Close()
	}
	if menu := s.canvas.Overlays().Top(); menu != nil {
		menu.Hide()
	}
}

// Settle lays out everything on c again. Call it after changing text or visibility.
func Settle(c fyne.Canvas) {
	content := c.Content()
	layOutAgain(content)
	c.Refresh(content)
}

// roots returns the page and the dialogs of c.
func roots(c fyne.Canvas) []Object {
	all := []Object{c.Content()}
	if root, ok := c.Content().(*fyne.Container); ok {
		if screen, ok := root.Layout.(*Screen); ok {
			for _, d := range screen.dialogs {
				all = append(all, d.popUp.Content)
			}
		}
	}
	return all
}

func canvasOf(o Object) fyne.Canvas { return fyne.CurrentApp().Driver().CanvasForObject(o) }

// runAndSettle runs the handler of a control, and lays out whatever it changed.
// The canvas is looked up first, because the handler may take the control away.
func runAndSettle(control Object, handler func()) {
	c := canvasOf(control)
	handler()
	if c != nil {
		Settle(c)
	}
}

// IsEnter reports whether e is either Enter key.
func IsEnter(e *fyne.KeyEvent) bool { return e.Name == fyne.KeyReturn || e.Name == fyne.KeyEnter }

// passToWindow hands on a key that the focused control has no use for. Fyne would drop it.
func passToWindow(from Object, e *fyne.KeyEvent) {
	if c := canvasOf(from); c != nil && c.OnTypedKey() != nil {
		c.OnTypedKey()(e)
	}
}
