package kit

import (
	"math"
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// Text is plain text without padding. One that is too long ends in an
// ellipsis, or wraps if Wrap was called.
type Text struct {
	widget.BaseWidget
	text  string
	tone  Tone
	size  float32
	style fyne.TextStyle
	align fyne.TextAlign
	wrap  bool

	natural fyne.Size // zero until measured
	lines   []string  // as broken at width
	width   float32
}

func newText(text string, size float32, tone Tone, bold bool) *Text {
	t := &Text{text: text, size: size, tone: tone, style: fyne.TextStyle{Bold: bold}}
	t.ExtendBaseWidget(t)
	return t
}

// Title names a page.
func Title(text string) *Text { return newText(text, 21, Ink, true) }

// Heading names a dialog or leads a card.
func Heading(text string) *Text { return newText(text, 16, Ink, true) }

// Strong is bold body text.
func Strong(text string) *Text { return newText(text, bodySize, Ink, true) }

// Body is ordinary text.
func Body(text string) *Text { return newText(text, bodySize, Ink, false) }

// Small is secondary text.
func Small(text string) *Text { return newText(text, smallSize, Muted, false) }

// Note is a secondary paragraph.
func Note(text string) *Text { return Body(text).In(Muted).Wrap() }

// Code is text in a fixed-width font.
func Code(text string) *Text {
	t := newText(text, smallSize, Ink, false)
	t.style.Monospace = true
	return t
}

// In sets the colour.
func (t *Text) In(tone Tone) *Text {
	if t.tone != tone {
		t.tone = tone
		t.redraw()
	}
	return t
}

// Wrap lets the text run over several lines.
func (t *Text) Wrap() *Text { t.wrap = true; return t }

// Centred centres each line.
func (t *Text) Centred() *Text { t.align = fyne.TextAlignCenter; return t }

// Right aligns each line to the right.
func (t *Text) Right() *Text { t.align = fyne.TextAlignTrailing; return t }

// String returns the whole text, however little of it is shown.
func (t *Text) String() string { return t.text }

// Set replaces the text.
func (t *Text) Set(text string) *Text {
	if text != t.text {
		t.text, t.natural, t.lines = text, fyne.Size{}, nil
		t.redraw()
	}
	return t
}

// Say replaces the text, and hides it when it is empty.
func (t *Text) Say(text string) *Text {
	SetVisible(t.Set(text), text != "")
	return t
}

func (t *Text) redraw() {
	if !t.Size().IsZero() {
		t.Refresh()
	}
}

func (t *Text) measure(text string) float32 { return fyne.MeasureText(text, t.size, t.style).Width }

// lineHeight is fixed, so that a fallback font cannot make rows uneven.
func (t *Text) lineHeight() float32 { return round(t.size * 1.42) }

// MinSize is the size of the text on one line, or as wrapped now.
func (t *Text) MinSize() fyne.Size {
	if t.natural.IsZero() {
		head, _ := cutRunes(t.text, longestLine)
		t.natural = fyne.NewSize(float32(math.Ceil(float64(t.measure(oneLine(head))))), t.lineHeight())
	}
	return fyne.NewSize(t.natural.Width, t.natural.Height*float32(max(1, len(t.lines))))
}

func (t *Text) heightAt(width float32) float32 {
	if !t.wrap {
		return t.lineHeight()
	}
	return t.lineHeight() * float32(len(t.linesAt(width)))
}

func (t *Text) linesAt(width float32) []string {
	if t.lines != nil && t.width == width {
		return t.lines
	}
	t.lines, t.width = nil, width
	switch {
	case width <= 0:
		t.lines = []string{""}
	case t.wrap:
		for paragraph := range strings.SplitSeq(t.text, "\n") {
			t.lines = append(t.lines, t.breakLines(paragraph, width)...)
		}
	default:
		line := oneLine(t.text)
		if t.MinSize().Width > width {
			line = strings.TrimRight(t.fit(line, "…", width), " ") + "…"
		}
		t.lines = []string{line}
	}
	return t.lines
}

func (t *Text) breakLines(text string, width float32) (lines []string) {
	for {
		line := t.fit(text, "", width)
		if line == text {
			return append(lines, line)
		}
		// A space far from the end would leave a gap in text that has few, such as Chinese.
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > len(line)/2 {
			line = text[:space]
		}
		lines, text = append(lines, line), strings.TrimLeft(text[len(line):], " ")
	}
}

// longestLine is more characters than any window can show on a line.
const longestLine = 400

// fit returns the longest start of text, one character at least, that fits with suffix.
func (t *Text) fit(text, suffix string, width float32) string {
	head, count := cutRunes(text, min(longestLine, int(width/3)+1))
	if t.measure(head+suffix) <= width {
		return head
	}
	fitting := sort.Search(count, func(n int) bool {
		start, _ := cutRunes(head, n+1)
		return t.measure(start+suffix) > width
	})
	head, _ = cutRunes(head, max(1, fitting))
	return head
}

func cutRunes(text string, limit int) (head string, count int) {
	for i := range text {
		if count == limit {
			return text[:i], count
		}
		count++
	}
	return text, count
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer { return &textRenderer{text: t} }

type textRenderer struct {
	text  *Text
	lines []Object
}

func (r *textRenderer) Layout(size fyne.Size) {
	t := r.text
	lines := t.linesAt(size.Width)
	for len(r.lines) < len(lines) {
		r.lines = append(r.lines, &canvas.Text{TextSize: t.size, TextStyle: t.style, Alignment: t.align})
	}
	r.lines = r.lines[:len(lines)]
	for i, o := range r.lines {
		line := o.(*canvas.Text)
		line.Text, line.Color = lines[i], t.tone.now()
		line.Move(fyne.NewPos(0, float32(i)*t.lineHeight()-round(t.size/24))) // the font sits low on its line
		line.Resize(fyne.NewSize(size.Width, t.lineHeight()))
	}
}

func (r *textRenderer) Refresh() {
	r.Layout(r.text.Size())
	canvas.Refresh(r.text)
}

func (r *textRenderer) MinSize() fyne.Size { return r.text.MinSize() }
func (r *textRenderer) Objects() []Object  { return r.lines }
func (r *textRenderer) Destroy()           {}
