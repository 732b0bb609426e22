package kit

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
)

// Series is one colour of a stacked bar.
type Series struct {
	Name string
	Tone Tone
}

// Bar is one column of a Chart.
type Bar struct {
	Label   string
	Values  []float64 // one per series, from the bottom up
	Readout string    // shown while the pointer is over the bar
}

// Chart is a stacked bar chart.
type Chart struct {
	composite
	bars    []Bar
	top     float64
	readout *Text
	legend  Object
	cursor  *canvas.Rectangle
	plot    *fyne.Container
	rules   []Object
	ticks   []*Text
	labels  []*Text
	blocks  [][]Object
}

const (
	chartSteps  = 4
	axisWidth   = 56
	axisHeight  = 22
	labelWidth  = 64
	widestBar   = 40
	chartMargin = 8
)

// NewChart draws bars against an axis whose values are written by format.
func NewChart(height float32, series []Series, bars []Bar, format func(float64) string) *Chart {
	c := &Chart{bars: bars, top: axisTop(bars), readout: Small("").In(Ink), cursor: shape(Hover, Clear, 4)}
	c.cursor.Hide()
	objects := []Object{c.cursor}
	for i := range chartSteps + 1 {
		c.rules = append(c.rules, shape(Line, Clear, 0))
		c.ticks = append(c.ticks, Small(format(c.top*float64(i)/chartSteps)).Right())
		objects = append(objects, c.rules[i], c.ticks[i])
	}
	for i, bar := range bars {
		c.labels = append(c.labels, Small(bar.Label).Centred())
		c.blocks = append(c.blocks, nil)
		for _, s := range series {
			c.blocks[i] = append(c.blocks[i], shape(s.Tone, Clear, 0))
		}
		objects = append(append(objects, c.labels[i]), c.blocks[i]...)
	}
	legend := Row(14)
	for _, s := range series {
		legend.Objects = append(legend.Objects, Row(5, Dot(s.Tone), Small(s.Name)))
	}
	c.legend, c.plot = legend, container.New(plotLayout{c}, objects...)
	c.root = Column(8, Sized(0, 18, Row(12, legend, Grow(c.readout))), Sized(0, height, c.plot))
	c.ExtendBaseWidget(c)
	return c
}

// axisTop returns a value at or above the tallest bar that splits into round steps.
func axisTop(bars []Bar) float64 {
	var tallest float64
	for _, bar := range bars {
		var sum float64
		for _, v := range bar.Values {
			sum += v
		}
		tallest = max(tallest, sum)
	}
	if tallest == 0 {
		return chartSteps
	}
	step := tallest / chartSteps
	unit := math.Pow(10, math.Floor(math.Log10(step)))
	for _, factor := range []float64{1, 1.5, 2, 3, 4, 5, 8} {
		if step <= factor*unit {
			return factor * unit * chartSteps
		}
	}
	return 10 * unit * chartSteps
}

func (c *Chart) slotWidth() float32 { return (c.plot.Size().Width - axisWidth) / float32(len(c.bars)) }

type plotLayout struct{ *Chart }

func (plotLayout) MinSize([]Object) fyne.Size { return fyne.Size{} }

func (c plotLayout) Layout(_ []Object, size fyne.Size) {
	floor := size.Height - axisHeight
	y := func(value float64) float32 { return round(floor - (floor-chartMargin)*float32(value/c.top)) }
	for i, rule := range c.rules {
		at := y(c.top * float64(i) / chartSteps)
		place(rule, axisWidth, at, size.Width-axisWidth, 1)
		place(c.ticks[i], 0, at-8, axisWidth-8, 16)
	}
	slot := c.slotWidth()
	if slot <= 0 {
		return
	}
	width, every := round(min(widestBar, slot*0.66)), int(math.Ceil(labelWidth/float64(slot)))
	for i, bar := range c.bars {
		centre := axisWidth + slot*(float32(i)+0.5)
		c.labels[i].Hidden = (len(c.bars)-1-i)%every != 0
		place(c.labels[i], min(centre, size.Width-18)-labelWidth/2, floor+6, labelWidth, 16)
		var sum float64
		for j, value := range bar.Values {
			SetVisible(c.blocks[i][j], y(sum) > y(sum+value))
			place(c.blocks[i][j], centre-width/2, y(sum+value), width, y(sum)-y(sum+value))
			sum += value
		}
	}
}

// MouseIn implements desktop.Hoverable.
func (c *Chart) MouseIn(e *desktop.MouseEvent) { c.MouseMoved(e) }

// MouseMoved reads out the bar under the pointer.
func (c *Chart) MouseMoved(e *desktop.MouseEvent) {
	slot := c.slotWidth()
	i := min(max(0, int((e.Position.X-axisWidth)/slot)), len(c.bars)-1)
	place(c.cursor, axisWidth+slot*float32(i), 0, slot, c.plot.Size().Height-axisHeight)
	c.point(c.bars[i].Readout)
}

// MouseOut implements desktop.Hoverable.
func (c *Chart) MouseOut() { c.point("") }

func (c *Chart) point(readout string) {
	c.readout.Set(readout)
	SetVisible(c.cursor, readout != "")
	SetVisible(c.legend, readout == "")
	place(c.root, 0, 0, c.Size().Width, c.Size().Height)
}
