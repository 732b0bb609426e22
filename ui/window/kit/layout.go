package kit

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Object is anything that can be drawn.
type Object = fyne.CanvasObject

// A fitter is a layout that knows its height at a given width. Wrapped text
// needs that, and Fyne's own layouts cannot ask it.
type fitter interface {
	heightAt(objects []Object, width float32) float32
}

// composite is the base of a widget that is built from other objects.
type composite struct {
	widget.BaseWidget
	root *fyne.Container
}

func (c *composite) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(c.root) }
func (c *composite) inner() Object                       { return c.root }

type wrapper interface{ inner() Object }

func heightAt(o Object, width float32) float32 {
	switch o := o.(type) {
	case *Text:
		return o.heightAt(width)
	case wrapper:
		return heightAt(o.inner(), width)
	case *fyne.Container:
		if f, ok := o.Layout.(fitter); ok {
			return f.heightAt(o.Objects, width)
		}
	}
	return o.MinSize().Height
}

// place lays o out again even if its size is unchanged, as its content may not be.
func place(o Object, x, y, width, height float32) {
	if at := fyne.NewPos(round(x), round(y)); at != o.Position() {
		o.Move(at)
	}
	if size := fyne.NewSize(width, height); size != o.Size() {
		o.Resize(size)
		return
	}
	layOutAgain(o)
}

func layOutAgain(o Object) {
	if w, ok := o.(wrapper); ok {
		o = w.inner()
	}
	if c, ok := o.(*fyne.Container); ok && c.Layout != nil {
		c.Layout.Layout(c.Objects, c.Size())
	}
}

func round(v float32) float32 { return float32(int(v + 0.5)) }

// SetVisible shows or hides o.
func SetVisible(o Object, visible bool) {
	if visible && !o.Visible() {
		o.Show()
	} else if !visible && o.Visible() {
		o.Hide()
	}
}

func shown(objects []Object) []Object {
	hidden := func(o Object) bool { return !o.Visible() }
	if !slices.ContainsFunc(objects, hidden) {
		return objects
	}
	return slices.DeleteFunc(slices.Clone(objects), hidden)
}

// frame stacks its objects inside margins.
type frame struct {
	top, right, bottom, left float32
	width, height            float32 // fixed when not zero
	maxWidth                 float32 // wider frames centre their content
	grow                     bool    // take the room that is left in a Row or Column
	free                     bool    // ask for no room, because the owner sets the size
	middle                   bool    // keep the content's own height, centred
	centre                   bool    // keep the content's own width, centred
}

func (f frame) innerWidth(width float32) float32 {
	width -= f.left + f.right
	if f.maxWidth > 0 {
		return min(width, f.maxWidth)
	}
	return width
}

func (f frame) Layout(objects []Object, size fyne.Size) {
	room := size.Height - f.top - f.bottom
	for _, o := range shown(objects) {
		width, height := f.innerWidth(size.Width), room
		if f.centre {
			width = min(width, o.MinSize().Width)
		}
		if f.middle {
			height = min(room, heightAt(o, width))
		}
		place(o, (size.Width+f.left-f.right-width)/2, f.top+(room-height)/2, width, height)
	}
}

func (f frame) MinSize(objects []Object) fyne.Size {
	var size fyne.Size
	if f.free {
		return size
	}
	if f.width == 0 || f.height == 0 {
		for _, o := range shown(objects) {
			size = size.Max(o.MinSize())
		}
	}
	size = size.AddWidthHeight(f.left+f.right, f.top+f.bottom)
	if f.width > 0 || f.grow {
		size.Width = f.width
	}
	if f.height > 0 {
		size.Height = f.height
	}
	return size
}

func (f frame) heightAt(objects []Object, width float32) float32 {
	if f.height > 0 {
		return f.height
	}
	var height float32
	for _, o := range shown(objects) {
		height = max(height, heightAt(o, f.innerWidth(width)))
	}
	return height + f.top + f.bottom
}

// Layers draws objects over each other, the last on top.
func Layers(objects ...Object) *fyne.Container { return container.New(frame{}, objects...) }

// Pad puts margins above and below, and left and right of o.
func Pad(vertical, horizontal float32, o Object) *fyne.Container {
	return Inset(vertical, horizontal, vertical, horizontal, o)
}

// Inset puts four margins around o.
func Inset(top, right, bottom, left float32, o Object) *fyne.Container {
	return container.New(frame{top: top, right: right, bottom: bottom, left: left}, o)
}

// Sized fixes the width and height of objects; zero leaves either free.
func Sized(width, height float32, objects ...Object) *fyne.Container {
	return container.New(frame{width: width, height: height}, objects...)
}

// Narrow centres o and keeps it to a readable width.
func Narrow(maxWidth float32, o Object) *fyne.Container {
	return container.New(frame{maxWidth: maxWidth}, o)
}

// Middle centres o vertically.
func Middle(o Object) *fyne.Container { return container.New(frame{middle: true}, o) }

// Grow takes the room that is left in a Row or Column. With no objects it is a spacer.
func Grow(objects ...Object) *fyne.Container { return container.New(frame{grow: true}, objects...) }

// Centre centres o horizontally.
func Centre(o Object) *fyne.Container { return container.New(frame{centre: true}, o) }

func grows(o Object) bool {
	c, ok := o.(*fyne.Container)
	if !ok {
		return false
	}
	f, ok := c.Layout.(frame)
	return ok && f.grow
}

// Slot is a place whose content is replaced. It is hidden while empty.
type Slot struct {
	composite
	key string
}

// NewSlot returns an empty Slot.
func NewSlot() *Slot {
	s := &Slot{}
	s.root, s.Hidden = Layers(), true
	s.ExtendBaseWidget(s)
	return s
}

// Set replaces the content; nil empties the slot.
func (s *Slot) Set(o Object) {
	s.key, s.root.Objects = "", nil
	if o != nil {
		s.root.Objects = []Object{o}
	}
	SetVisible(s, o != nil)
}

// Draw calls build only when what it shows has changed, so that live updates
// leave focus and hover alone. Facts are compared as fmt prints them.
func (s *Slot) Draw(build func() Object, facts ...any) {
	if key := fmt.Sprintln(facts...); key != s.key {
		s.Set(build())
		s.key = key
	}
}
