package kit

import (
	"hash/crc32"
	"image/color"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"patchbay/ui/i18n"
)

func shape(fill, edge color.Color, radius float32) *canvas.Rectangle {
	r := &canvas.Rectangle{CornerRadius: radius}
	recolour(r, fill, edge)
	return r
}

// recolour drops a clear edge, which the GPU would blend into a dark fringe.
func recolour(r *canvas.Rectangle, fill, edge color.Color) {
	r.FillColor, r.StrokeColor, r.StrokeWidth = fill, edge, 1
	if edge == Clear {
		r.StrokeColor, r.StrokeWidth = nil, 0
	}
}

// Fill paints the area behind content.
func Fill(tone Tone, content Object) *fyne.Container { return Layers(shape(tone, Clear, 0), content) }

// Rule is a hairline across a Column or down Panes.
func Rule() Object { return Sized(1, 1, shape(Line, Clear, 0)) }

// Panel is a raised surface without margins.
func Panel(content Object) *fyne.Container { return Layers(shape(Surface, Line, cardRadius), content) }

// Card is a raised surface around a column of objects.
func Card(objects ...Object) *fyne.Container { return Panel(Pad(16, 16, Column(14, objects...))) }

// Well is a sunken surface, for code.
func Well(content Object) *fyne.Container {
	return Layers(shape(Sunken, Clear, controlRadius), Pad(10, 12, content))
}

// List is a card of rows with hairlines between them.
func List(rows ...Object) *fyne.Container {
	column := Column(0)
	for i, row := range rows {
		if i > 0 {
			column.Objects = append(column.Objects, Rule())
		}
		column.Objects = append(column.Objects, Pad(12, 16, row))
	}
	return Panel(column)
}

// Section puts a title above content, and actions at the title's right.
func Section(title string, content Object, actions ...Object) *fyne.Container {
	head := Row(4, append([]Object{Grow(Strong(title))}, actions...)...)
	return Column(0, Inset(-4, 0, 0, 2, Sized(0, controlHeight, head)), content)
}

// Badge is a word on a tinted pill.
type Badge struct {
	composite
	back *canvas.Rectangle
	text *Text
}

// NewBadge returns a badge, which is hidden while its text is empty.
// A Faint one has no pill.
func NewBadge(text string, tone Tone) *Badge {
	b := &Badge{back: shape(Sunken, Clear, 9), text: Small("")}
	b.root = Layers(b.back, Pad(0, 7, b.text))
	b.ExtendBaseWidget(b)
	b.Set(text, tone)
	return b
}

// Set changes the badge.
func (b *Badge) Set(text string, tone Tone) {
	b.back.FillColor = tone.soft()
	if tone == Faint {
		b.back.FillColor = Clear
	}
	b.text.Set(text).In(tone)
	SetVisible(b, text != "")
}

// Dot is a small mark of state or of a chart's series.
func Dot(tone Tone) Object { return Sized(8, 8, &canvas.Circle{FillColor: tone}) }

// Avatar stands for something by its first letter, in a colour that its name always gets.
func Avatar(name string, size float32) Object {
	hues := [...]color.NRGBA{
		{79, 99, 214, 255}, {13, 140, 128, 255}, {196, 98, 30, 255}, {139, 82, 204, 255},
		{30, 126, 194, 255}, {194, 64, 118, 255}, {62, 140, 70, 255},
	}
	letter, _ := utf8.DecodeRuneInString(strings.ToUpper(name))
	initial := &canvas.Text{Text: string(letter), Color: color.White, TextSize: round(size * 0.44), TextStyle: fyne.TextStyle{Bold: true}, Alignment: fyne.TextAlignCenter}
	hue := hues[crc32.ChecksumIEEE([]byte(strings.ToLower(name)))%uint32(len(hues))]
	return Sized(size, size, shape(hue, Clear, size/4), initial)
}

// Emblem is a glyph on a tinted tile.
func Emblem(glyph Glyph, tone Tone, size float32) Object {
	return Sized(size, size, shape(tone.soft(), Clear, size/4), Pad(size/4, size/4, NewIcon(glyph, tone)))
}

// Lines is a title with a second, quieter line.
func Lines(title Object, detail string) *fyne.Container {
	return Column(1, title, Small("").Wrap().Say(detail))
}

// Banner is a message on a tinted strip.
func Banner(glyph Glyph, tone Tone, message string, actions ...Object) Object {
	text := Grow(TopRow(10, Pad(1, 0, NewIcon(glyph, tone)), Grow(Body(message).Wrap())))
	return Layers(shape(tone.soft(), Clear, cardRadius), Pad(10, 14, Row(10, append([]Object{text}, actions...)...)))
}

// Empty says why there is nothing to show, and what to do about it.
func Empty(glyph Glyph, title, advice string, actions ...Object) Object {
	column := Column(6, Inset(0, 0, 8, 0, Centre(Emblem(glyph, Accent, 48))), Heading(title).Centred(), Note(advice).Centred())
	if len(actions) > 0 {
		column.Objects = append(column.Objects, Inset(10, 0, 0, 0, Centre(Row(8, actions...))))
	}
	return Middle(Pad(28, 20, Narrow(380, column)))
}

// Stat is a figure with its name and a remark.
func Stat(name, figure, remark string) Object {
	return Panel(Inset(12, 6, 12, 16, Column(0, Small(name), Heading(figure), Small(remark))))
}

// Meter shows a share between 0 and 1 as a thin bar.
func Meter(width float32, share float64) Object {
	filled := Sized(max(4, width*float32(share)), 4, shape(Accent, Clear, 2))
	return Sized(width, 4, shape(Sunken, Clear, 2), Row(0, filled))
}

// Progress says what is being waited for. It is hidden while nothing is.
type Progress struct {
	composite
	dots *widget.Activity
	text *Text
}

// NewProgress returns a hidden Progress, with a Stop button if onCancel is not nil.
func NewProgress(onCancel func()) *Progress {
	p := &Progress{dots: widget.NewActivity(), text: Body("").In(Muted)}
	p.root, p.Hidden = Row(8, Sized(iconSize, iconSize, p.dots), p.text), true
	if onCancel != nil {
		p.root.Objects = append(p.root.Objects, NewLink(i18n.T("Stop"), onCancel))
	}
	p.ExtendBaseWidget(p)
	return p
}

// Say shows text; empty text hides the Progress.
func (p *Progress) Say(text string) {
	p.text.Set(text)
	SetVisible(p, text != "")
	if text == "" {
		p.dots.Stop()
	} else {
		p.dots.Start()
	}
}

// Steps shows how far along a sequence the user is. The first step is 0.
func Steps(current, total int) Object {
	marks := Row(4)
	for i := range total {
		tone := Outline
		if i <= current {
			tone = Accent
		}
		marks.Objects = append(marks.Objects, Sized(20, 4, shape(tone, Clear, 2)))
	}
	return Column(6, Small(i18n.T("Step %d of %d", current+1, total)).Right(), marks)
}
