package kit

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/text/width"
)

// Viewer shows a long text in a fixed-width font, and marks what is searched for.
// It draws only the lines in view, because a prompt can be megabytes long.
type Viewer struct {
	composite
	list    *tableList
	text    string
	columns int
	lines   []viewerLine
	matches [][]int // each holds the start and end of a match in text
	current int
}

// viewerLine is text[start:end]. One that continues a longer line keeps that line's indent.
type viewerLine struct{ start, end, indent int }

// NewViewer returns an empty Viewer.
func NewViewer() *Viewer {
	v := &Viewer{}
	v.list = &tableList{keys: v.key, onFocus: func(bool) {}}
	v.list.HideSeparators = true
	v.list.Length = func() int { return len(v.lines) }
	v.list.CreateItem = func() Object { return newViewerRow() }
	v.list.UpdateItem = func(i int, o Object) { v.fill(o.(*viewerRow), v.lines[i]) }
	v.list.OnSelected = func(int) { v.list.UnselectAll() }
	v.list.ExtendBaseWidget(v.list)
	v.root = container.New(viewerLayout{v}, v.list)
	v.ExtendBaseWidget(v)
	return v
}

// SetText replaces the text, and ends the search.
func (v *Viewer) SetText(text string) {
	v.text, v.matches = strings.ReplaceAll(text, "\t", "    "), nil
	v.lines = breakLines(v.text, v.columns)
	v.list.ScrollToOffset(0)
	v.list.Refresh()
}

// Find marks each place that has query, in any case, and scrolls to the first.
func (v *Viewer) Find(query string) {
	const mostMatches = 10_000
	v.matches, v.current = nil, 0
	if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(query)); err == nil && query != "" {
		v.matches = pattern.FindAllStringIndex(v.text, mostMatches)
	}
	v.Step(0)
}

// Step scrolls to a later or an earlier match, and goes round at the ends.
func (v *Viewer) Step(by int) {
	if len(v.matches) > 0 {
		v.current = (v.current + by + len(v.matches)) % len(v.matches)
		line := sort.Search(len(v.lines), func(i int) bool { return v.lines[i].end > v.matches[v.current][0] })
		v.list.ScrollToOffset(max(0, float32(line)*viewerLineHeight-v.list.Size().Height/3))
	}
	v.list.Refresh()
}

// Matches returns which match is in view, counting from one, and how many there are.
func (v *Viewer) Matches() (current, total int) {
	return min(v.current+1, len(v.matches)), len(v.matches)
}

// Steer takes the keys with which a search box scrolls the text.
func (v *Viewer) Steer(e *fyne.KeyEvent) bool {
	page := v.list.Size().Height - viewerLineHeight
	by, scrolls := map[fyne.KeyName]float32{
		fyne.KeyDown: viewerLineHeight, fyne.KeyUp: -viewerLineHeight, fyne.KeyPageDown: page, fyne.KeyPageUp: -page,
	}[e.Name]
	if scrolls {
		v.list.ScrollToOffset(max(0, v.list.GetScrollOffset()+by))
	}
	return scrolls
}

func (v *Viewer) key(e *fyne.KeyEvent) {
	switch {
	case e.Name == fyne.KeyHome:
		v.list.ScrollToTop()
	case e.Name == fyne.KeyEnd:
		v.list.ScrollToBottom()
	case !v.Steer(e):
		passToWindow(v.list, e)
	}
}

// fill marks the current match if it is on the line, or else the line's first.
func (v *Viewer) fill(row *viewerRow, line viewerLine) {
	indent := strings.Repeat(" ", line.indent)
	row.text.Set(indent + v.text[line.start:line.end])
	onLine := func(i int) bool {
		return i < len(v.matches) && v.matches[i][1] > line.start && v.matches[i][0] < line.end
	}
	marked, tone := v.current, AccentPale
	if !onLine(marked) {
		marked, tone = sort.Search(len(v.matches), func(i int) bool { return v.matches[i][1] > line.start }), WarnSoft
	}
	SetVisible(row.mark, onLine(marked))
	if onLine(marked) {
		left := codeWidth(indent + v.text[line.start:max(line.start, v.matches[marked][0])])
		right := codeWidth(indent + v.text[line.start:min(line.end, v.matches[marked][1])])
		row.mark.FillColor = tone
		place(row.mark, left, 0, right-left, viewerLineHeight)
		row.mark.Refresh()
	}
}

func codeWidth(text string) float32 {
	return fyne.MeasureText(text, theme.CaptionTextSize(), fyne.TextStyle{Monospace: true}).Width
}

const viewerLineHeight = 18

type viewerRow struct {
	composite
	text *Text
	mark *canvas.Rectangle
}

func newViewerRow() *viewerRow {
	r := &viewerRow{text: Code(""), mark: shape(Clear, Clear, 2)}
	// A List puts padding between its rows, which the text takes back.
	gap := theme.Padding()
	r.root = Sized(0, viewerLineHeight-gap, container.NewWithoutLayout(r.mark), Inset(0, 0, -gap, 0, r.text))
	r.ExtendBaseWidget(r)
	return r
}

// viewerLayout breaks the lines again when the width changes.
type viewerLayout struct{ viewer *Viewer }

func (viewerLayout) MinSize([]Object) fyne.Size { return fyne.Size{} }

func (l viewerLayout) Layout(_ []Object, size fyne.Size) {
	const scrollBar, sample = 14, "0123456789"
	v := l.viewer
	v.list.Resize(size)
	if columns := int((size.Width - scrollBar) / codeWidth(sample) * float32(len(sample))); columns != v.columns {
		v.columns, v.lines = columns, breakLines(v.text, columns)
		v.list.Refresh()
	}
}

func breakLines(text string, columns int) (lines []viewerLine) {
	const fewestColumns = 20
	columns = max(columns, fewestColumns)
	next := 0
	for whole := range strings.Lines(text) {
		start, end := next, next+len(strings.TrimRight(whole, "\r\n"))
		next += len(whole)
		hanging := min(len(whole)-len(strings.TrimLeft(whole, " ")), columns/2)
		for indent := 0; ; indent = hanging {
			cut := start + fittingLength(text[start:end], columns-indent)
			lines = append(lines, viewerLine{start, cut, indent})
			if cut == end {
				break
			}
			start = cut
		}
	}
	return lines
}

// fittingLength returns how many bytes of text fit in the columns. It breaks after a space if one is near.
func fittingLength(text string, columns int) int {
	for i, r := range text {
		columns--
		if r >= utf8.RuneSelf && width.LookupRune(r).Kind() != width.Neutral {
			columns--
		}
		if columns >= 0 {
			continue
		}
		if space := strings.LastIndexByte(text[:i], ' '); space > i*3/4 {
			return space + 1
		}
		return i
	}
	return len(text)
}
