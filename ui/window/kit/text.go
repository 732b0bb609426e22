package kit

import (
	"math"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Text is a Fyne Label without its padding. One that is too long ends in an
// ellipsis. After Wrap it runs over several lines and can be selected.
type Text struct {
	widget.Label
	wraps bool
	// measured remembers the height at one width, because wrapping is slow.
	measured fyne.Size
}

func newText(text string, size fyne.ThemeSizeName, tone Tone, style fyne.TextStyle) *Text {
	t := &Text{Label: widget.Label{Text: text, SizeName: size, TextStyle: style, Importance: tone.importance()}}
	t.ExtendBaseWidget(t)
	return t
}

// Title names a page.
func Title(text string) *Text {
	return newText(text, theme.SizeNameHeadingText, Ink, fyne.TextStyle{Bold: true})
}

// Heading names a dialog or leads a card.
func Heading(text string) *Text {
	return newText(text, theme.SizeNameSubHeadingText, Ink, fyne.TextStyle{Bold: true})
}

// Strong is bold body text.
func Strong(text string) *Text {
	return newText(text, theme.SizeNameText, Ink, fyne.TextStyle{Bold: true})
}

// Body is ordinary text.
func Body(text string) *Text { return newText(text, theme.SizeNameText, Ink, fyne.TextStyle{}) }

// Small is secondary text.
func Small(text string) *Text {
	return newText(text, theme.SizeNameCaptionText, Muted, fyne.TextStyle{})
}

// Note is a secondary paragraph.
func Note(text string) *Text { return Body(text).In(Muted).Wrap() }

// Code is text in a fixed-width font.
func Code(text string) *Text {
	return newText(text, theme.SizeNameCaptionText, Ink, fyne.TextStyle{Monospace: true})
}

// In sets the colour: Ink, Muted, Accent, Good, Warn or Bad.
func (t *Text) In(tone Tone) *Text {
	if t.Importance != tone.importance() {
		t.Importance = tone.importance()
		t.Refresh()
	}
	return t
}

// Wrap lets the text run over several lines.
func (t *Text) Wrap() *Text {
	t.wraps, t.Wrapping = true, wrappingFor(t.Text)
	return t
}

// wrappingFor breaks Chinese anywhere, because Fyne would go back to the last space,
// however far away that is. English with a Chinese name in it still breaks at spaces.
func wrappingFor(text string) fyne.TextWrap {
	var chinese, all int
	for _, r := range text {
		all++
		if unicode.Is(unicode.Han, r) {
			chinese++
		}
	}
	if chinese*4 > all {
		return fyne.TextWrapBreak
	}
	return fyne.TextWrapWord
}

// Centred centres each line.
func (t *Text) Centred() *Text { t.Alignment = fyne.TextAlignCenter; return t }

// Right aligns each line to the right.
func (t *Text) Right() *Text { t.Alignment = fyne.TextAlignTrailing; return t }

// Set replaces the text.
func (t *Text) Set(text string) *Text {
	if text == t.Text {
		return t
	}
	t.Text, t.measured = text, fyne.Size{}
	t.fit(t.Size().Width)
	t.SetText(text)
	return t
}

// Say replaces the text, and hides it when it is empty.
func (t *Text) Say(text string) *Text {
	SetVisible(t.Set(text), text != "")
	return t
}

// fit chooses how the text is broken or cut at a width, and reports whether that has changed.
// Truncation is on only where it is needed, because Fyne does not cache its measurements.
func (t *Text) fit(width float32) (changed bool) {
	wrapping, truncation := fyne.TextWrapOff, fyne.TextTruncateOff
	if t.wraps {
		wrapping = wrappingFor(t.Text)
	} else if width > 0 && t.naturalSize().Width > width {
		truncation = fyne.TextTruncateEllipsis
	}
	changed = wrapping != t.Wrapping || truncation != t.Truncation
	t.Wrapping, t.Truncation = wrapping, truncation
	return changed
}

func (t *Text) naturalSize() fyne.Size {
	const longestLine = 1000 // bytes, which is more than any window can show on a line
	size := fyne.MeasureText(t.Text[:min(len(t.Text), longestLine)], theme.Size(t.SizeName), t.TextStyle)
	return fyne.NewSize(ceil(size.Width), ceil(size.Height))
}

// MinSize is the size of the text on one line, or as it is wrapped now.
func (t *Text) MinSize() fyne.Size {
	size := t.naturalSize()
	size.Height = t.heightAt(t.Size().Width)
	return size
}

func (t *Text) heightAt(width float32) float32 {
	if !t.wraps || width <= 0 {
		return t.naturalSize().Height
	}
	if t.measured.Width != width {
		t.Resize(fyne.NewSize(width, t.Size().Height))
		t.measured = fyne.NewSize(width, ceil(t.Label.MinSize().Height-2*theme.InnerPadding()))
	}
	return t.measured.Height
}

func ceil(v float32) float32 { return float32(math.Ceil(float64(v))) }

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer {
	r := &textRenderer{WidgetRenderer: t.Label.CreateRenderer(), text: t}
	if t.wraps {
		r.hover = &textHover{renderer: r}
		r.hover.ExtendBaseWidget(r.hover)
	}
	r.Layout(t.Size())
	return r
}

// textRenderer moves the Label's padding outside the Text's bounds.
type textRenderer struct {
	fyne.WidgetRenderer
	text  *Text
	hover *textHover // nil unless the text can be selected
}

func (r *textRenderer) Layout(size fyne.Size) {
	if r.text.fit(size.Width) {
		defer r.text.Refresh()
	}
	padding := theme.InnerPadding()
	r.WidgetRenderer.Layout(size.AddWidthHeight(2*padding, 2*padding))
	for _, o := range r.WidgetRenderer.Objects() {
		o.Move(fyne.NewPos(-padding, -padding))
	}
	if r.hover != nil {
		r.hover.Resize(size)
	}
}

func (r *textRenderer) Objects() []Object {
	if r.hover == nil {
		return r.WidgetRenderer.Objects()
	}
	return append([]Object{r.hover}, r.WidgetRenderer.Objects()...)
}

// textHover makes a Text selectable only while the pointer is over it or it
// has a selection. Tab would otherwise stop at every paragraph.
type textHover struct {
	widget.BaseWidget
	renderer *textRenderer
}

func (h *textHover) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(Layers()) }
func (h *textHover) MouseMoved(*desktop.MouseEvent)      {}

func (h *textHover) MouseIn(*desktop.MouseEvent) {
	text := h.renderer.text
	text.Selectable = true
	h.renderer.Layout(text.Size())
	text.Refresh()
}

func (h *textHover) MouseOut() {
	text := h.renderer.text
	if text.SelectedText() != "" {
		return
	}
	selection, _ := h.renderer.WidgetRenderer.Objects()[0].(fyne.Focusable)
	if c := canvasOf(text); c != nil && c.Focused() == selection {
		c.Unfocus() // The selection would keep Escape and Enter from the window.
	}
	text.Selectable = false
}
