package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Scroll scrolls content vertically, and keeps the focused control in view.
func Scroll(content Object) *fyne.Container {
	s := &scrolling{content: content}
	s.view = container.NewVScroll(container.New(scrolled{s}, content))
	w := &wheel{view: s.view}
	w.ExtendBaseWidget(w)
	return container.New(s, s.view, w)
}

type scrolling struct {
	view    *container.Scroll
	content Object
	height  float32
}

func (s *scrolling) Layout(objects []Object, size fyne.Size) {
	s.height = heightAt(s.content, size.Width)
	for _, o := range objects {
		o.Resize(size)
	}
	height := max(s.height, size.Height)
	changed := height != s.view.Content.Size().Height
	place(s.view.Content, 0, 0, size.Width, height)
	s.view.Content.Move(fyne.NewPos(0, -s.view.Offset.Y))
	if changed {
		s.view.Refresh()
	}
}

func (s *scrolling) MinSize([]Object) fyne.Size { return fyne.Size{} }

func (s *scrolling) heightAt(_ []Object, width float32) float32 { return heightAt(s.content, width) }

// scrolled tells Fyne's scroller the height that scrolling measured.
type scrolled struct{ *scrolling }

func (s scrolled) Layout(objects []Object, size fyne.Size) { frame{}.Layout(objects, size) }
func (s scrolled) MinSize([]Object) fyne.Size              { return fyne.NewSize(0, s.height) }

// wheel lies over the content, because an Entry would swallow the mouse wheel.
type wheel struct {
	widget.BaseWidget
	view *container.Scroll
}

func (w *wheel) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(Layers()) }
func (w *wheel) Scrolled(e *fyne.ScrollEvent)        { w.view.Scrolled(e) }

// Reveal scrolls until target can be seen.
func Reveal(c fyne.Canvas, target Object) {
	if c == nil {
		return // it has not been drawn yet
	}
	for _, root := range roots(c) {
		reveal(root, target)
	}
}

// reveal returns how far below the top of o the target lies.
func reveal(o, target Object) (y float32, found bool) {
	if o == target {
		return 0, true
	}
	switch o := o.(type) {
	case wrapper:
		return reveal(o.inner(), target)
	case *fyne.Container:
		for _, child := range o.Objects {
			if y, found := reveal(child, target); found {
				return y + child.Position().Y, true
			}
		}
	case *container.Scroll:
		if y, found = reveal(o.Content, target); found {
			const margin = 40
			bottom := y + target.Size().Height + margin - o.Size().Height
			offset := min(max(o.Offset.Y, bottom), y-margin, o.Content.Size().Height-o.Size().Height)
			o.ScrollToOffset(fyne.NewPos(0, max(0, offset)))
		}
	}
	return y, found
}

// ScrollByKey lets the arrow and page keys move the first Scroll under root.
func ScrollByKey(root Object, e *fyne.KeyEvent) {
	const line = 40
	view := firstScroll(root)
	if view == nil {
		return
	}
	page, end := view.Size().Height-line, view.Content.Size().Height-view.Size().Height
	by := map[fyne.KeyName]float32{
		fyne.KeyDown: line, fyne.KeyUp: -line, fyne.KeyPageDown: page, fyne.KeyPageUp: -page, fyne.KeyEnd: end, fyne.KeyHome: -end,
	}[e.Name]
	view.ScrollToOffset(fyne.NewPos(0, max(0, min(end, view.Offset.Y+by))))
}

func firstScroll(o Object) *container.Scroll {
	switch o := o.(type) {
	case *container.Scroll:
		return o
	case wrapper:
		return firstScroll(o.inner())
	case *fyne.Container:
		for _, child := range shown(o.Objects) {
			if found := firstScroll(child); found != nil {
				return found
			}
		}
	}
	return nil
}
