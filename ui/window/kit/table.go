package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// Table is a long list that draws only the rows in view. The arrow keys move a
// cursor, and a click or Enter opens a row.
type Table[T any] struct {
	composite
	// OnSpace, if set, is what Space does to the row under the cursor.
	OnSpace func(T)

	list   *tableList
	items  []T
	open   func(T)
	cursor int // -1 until a key is pressed
	empty  *Slot
}

// NewTable returns an empty table. newRow makes a row and the function that fills it.
func NewTable[T any](rowHeight float32, newRow func() (Object, func(T)), open func(T)) *Table[T] {
	t := &Table[T]{open: open, cursor: -1, empty: NewSlot()}
	t.list = &tableList{keys: t.key, onFocus: t.showCursor}
	t.list.Length = func() int { return len(t.items) }
	t.list.CreateItem = func() Object {
		content, fill := newRow()
		r := &tableRow[T]{fill: fill, mark: shape(AccentSoft, Clear, controlRadius)}
		r.root = Sized(0, rowHeight, r.mark, Pad(0, 12, content))
		r.ExtendBaseWidget(r)
		return r
	}
	t.list.UpdateItem = func(i int, o Object) {
		r := o.(*tableRow[T])
		r.mark.Hidden = i != t.cursor
		r.fill(t.items[i])
		r.root.Layout.Layout(r.root.Objects, r.root.Size())
	}
	t.list.OnSelected = func(i int) {
		t.list.UnselectAll()
		t.choose(i)
	}
	t.list.ExtendBaseWidget(t.list)
	t.root = Layers(t.list, t.empty)
	t.ExtendBaseWidget(t)
	return t
}

// SetItems replaces the rows. With none, the table shows empty().
func (t *Table[T]) SetItems(items []T, empty func() Object) {
	t.items, t.cursor = items, min(t.cursor, len(items)-1)
	t.empty.Set(nil)
	if len(items) == 0 {
		t.empty.Set(empty())
	}
	t.list.Refresh()
}

// Rewind scrolls to the first row.
func (t *Table[T]) Rewind() {
	t.cursor = -1
	t.list.ScrollToOffset(0)
}

// Steer takes the keys with which a search box drives the table.
func (t *Table[T]) Steer(e *fyne.KeyEvent) bool {
	switch {
	case e.Name == fyne.KeyDown:
		t.move(1)
	case e.Name == fyne.KeyUp:
		t.move(-1)
	case e.Name == fyne.KeyPageDown:
		t.move(8)
	case e.Name == fyne.KeyPageUp:
		t.move(-8)
	case IsEnter(e):
		t.choose(max(0, t.cursor))
	default:
		return false
	}
	return true
}

func (t *Table[T]) key(e *fyne.KeyEvent) {
	if e.Name == fyne.KeySpace && t.OnSpace != nil && t.cursor >= 0 {
		t.OnSpace(t.items[t.cursor])
	} else if !t.Steer(e) {
		passToWindow(t.list, e)
	}
}

func (t *Table[T]) choose(i int) {
	if i < len(t.items) {
		runAndSettle(t.list, func() { t.open(t.items[i]) })
	}
}

func (t *Table[T]) move(by int) {
	t.cursor = min(max(0, t.cursor+by), len(t.items)-1)
	t.list.ScrollTo(t.cursor)
}

func (t *Table[T]) showCursor(focused bool) {
	t.cursor = -1
	if focused && len(t.items) > 0 {
		t.cursor = 0
	}
	t.list.Refresh()
}

type tableRow[T any] struct {
	composite
	mark *canvas.Rectangle
	fill func(T)
}

// tableList leaves the keyboard to its Table.
type tableList struct {
	widget.List
	keys    func(*fyne.KeyEvent)
	onFocus func(bool)
}

func (l *tableList) TypedKey(e *fyne.KeyEvent) { l.keys(e) }
func (l *tableList) FocusGained()              { l.onFocus(true) }
func (l *tableList) FocusLost()                { l.onFocus(false) }

// Sheet frames a table under its column titles, which are laid out like a row.
func Sheet(titles, table Object) *fyne.Container {
	return Panel(Column(0, Sized(0, 34, Pad(0, 16, titles)), Rule(), Grow(Pad(4, 4, table))))
}
