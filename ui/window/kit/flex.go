package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// Column puts objects under each other at full width.
func Column(gap float32, objects ...Object) *fyne.Container {
	return container.New(column{gap}, objects...)
}

// Row puts objects beside each other, centred vertically. If they do not fit,
// the widest Text is shortened.
func Row(gap float32, objects ...Object) *fyne.Container {
	return container.New(row{gap: gap, align: middle}, objects...)
}

// TopRow is a Row whose objects hang from its top.
func TopRow(gap float32, objects ...Object) *fyne.Container {
	return container.New(row{gap: gap, align: top}, objects...)
}

// Panes is a Row whose objects fill its height.
func Panes(gap float32, objects ...Object) *fyne.Container {
	return container.New(row{gap: gap, align: stretch}, objects...)
}

// BesideSidebar puts a sidebar at the left of content. Tab visits the content first.
func BesideSidebar(sidebar, content Object) *fyne.Container {
	return container.New(sidebarLayout{}, Grow(content), sidebar)
}

type sidebarLayout struct{}

func (sidebarLayout) MinSize([]Object) fyne.Size { return fyne.Size{} }

func (sidebarLayout) Layout(objects []Object, size fyne.Size) {
	row{align: stretch}.Layout([]Object{objects[1], objects[0]}, size)
}

// Grid puts objects in rows of equal cells.
func Grid(columns int, gap float32, objects ...Object) *fyne.Container {
	grid := Column(gap)
	for first := 0; first < len(objects); first += columns {
		cells := make([]Object, columns)
		for i := range cells {
			cells[i] = Grow(objects[min(first+i, len(objects)):min(first+i+1, len(objects))]...)
		}
		grid.Objects = append(grid.Objects, Panes(gap, cells...))
	}
	return grid
}

type column struct{ gap float32 }

func (c column) Layout(objects []Object, size fyne.Size) {
	objects = shown(objects)
	heights := share(objects, size.Height, c.gap, func(o Object) float32 { return heightAt(o, size.Width) })
	var y float32
	for i, o := range objects {
		place(o, 0, y, size.Width, heights[i])
		y += heights[i] + c.gap
	}
}

func (c column) MinSize(objects []Object) (size fyne.Size) {
	objects = shown(objects)
	for _, o := range objects {
		least := o.MinSize()
		size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height)
	}
	return size.AddWidthHeight(0, gaps(objects, c.gap))
}

func (c column) heightAt(objects []Object, width float32) float32 {
	objects = shown(objects)
	height := gaps(objects, c.gap)
	for _, o := range objects {
		height += heightAt(o, width)
	}
	return height
}

type alignment int

const (
	middle alignment = iota
	top
	stretch
)

type row struct {
	gap   float32
	align alignment
}

func (r row) widths(objects []Object, width float32) []float32 {
	widths := share(objects, width, r.gap, func(o Object) float32 { return o.MinSize().Width })
	excess, widest := gaps(objects, r.gap)-width, -1
	for i, o := range objects {
		excess += widths[i]
		if _, ok := o.(*Text); ok && (widest < 0 || widths[i] > widths[widest]) {
			widest = i
		}
	}
	if excess > 0.5 && widest >= 0 {
		widths[widest] = max(0, widths[widest]-excess)
	}
	return widths
}

func (r row) Layout(objects []Object, size fyne.Size) {
	objects = shown(objects)
	var x float32
	for i, width := range r.widths(objects, size.Width) {
		y, height := float32(0), size.Height
		if r.align != stretch {
			height = min(height, heightAt(objects[i], width))
		}
		if r.align == middle {
			y = (size.Height - height) / 2
		}
		place(objects[i], x, y, width, height)
		x += width + r.gap
	}
}

func (r row) MinSize(objects []Object) (size fyne.Size) {
	objects = shown(objects)
	for _, o := range objects {
		least := o.MinSize()
		size = fyne.NewSize(size.Width+least.Width, max(size.Height, least.Height))
	}
	return size.AddWidthHeight(gaps(objects, r.gap), 0)
}

func (r row) heightAt(objects []Object, width float32) (height float32) {
	objects = shown(objects)
	for i, width := range r.widths(objects, width) {
		height = max(height, heightAt(objects[i], width))
	}
	return height
}

func gaps(objects []Object, gap float32) float32 { return gap * float32(max(0, len(objects)-1)) }

// share gives each object its own extent, and splits the rest among those that grow.
func share(objects []Object, room, gap float32, own func(Object) float32) []float32 {
	extents := make([]float32, len(objects))
	room -= gaps(objects, gap)
	var growing float32
	for i, o := range objects {
		if grows(o) {
			growing++
			continue
		}
		extents[i] = own(o)
		room -= extents[i]
	}
	for i, o := range objects {
		if grows(o) {
			extents[i] = max(0, room/growing)
		}
	}
	return extents
}
