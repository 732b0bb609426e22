package kit

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

// Glyph is a line drawing: SVG shapes on a grid of 24.
type Glyph string

const ring = `<circle cx="12" cy="12" r="9"/>`

// The glyphs.
const (
	Home     Glyph = `<path d="M4 10.5L12 3.5L20 10.5V20H14.5V14H9.5V20H4Z"/>`
	Plug     Glyph = `<path d="M9 3V8M15 3V8M6 8H18V11C18 14.5 15.5 17 12 17C8.5 17 6 14.5 6 11ZM12 17V21"/>`
	Cube     Glyph = `<path d="M12 3L20 7.5V16.5L12 21L4 16.5V7.5ZM4 7.5L12 12L20 7.5M12 12V21"/>`
	Pulse    Glyph = `<path d="M3 12H7L10 4.5L14 19.5L17 12H21"/>`
	Bars     Glyph = `<path d="M5 20V13M12 20V4M19 20V9"/>`
	Sliders  Glyph = `<path d="M4 7H12M18 7H20M4 17H6M12 17H20"/><circle cx="15" cy="7" r="3"/><circle cx="9" cy="17" r="3"/>`
	Info     Glyph = ring + `<path d="M12 11.5V16.5M12 7.6V7.9"/>`
	Passed   Glyph = ring + `<path d="M8 12.3L11 15.2L16 9.3"/>`
	Failed   Glyph = ring + `<path d="M9 9L15 15M15 9L9 15"/>`
	Skipped  Glyph = ring + `<path d="M8.5 12H15.5"/>`
	Waiting  Glyph = ring + `<path d="M12 7V12L15 14"/>`
	Alert    Glyph = `<path d="M12 3.5L21.5 20H2.5ZM12 10V13.8M12 16.8V17"/>`
	Folder   Glyph = `<path d="M3 5.5H9.5L12 8.5H21V19H3Z"/>`
	Plus     Glyph = `<path d="M12 5V19M5 12H19"/>`
	Search   Glyph = `<circle cx="10.5" cy="10.5" r="6.5"/><path d="M15.5 15.5L20 20"/>`
	Back     Glyph = `<path d="M15 5L8 12L15 19"/>`
	Forward  Glyph = `<path d="M9 6L15 12L9 18"/>`
	Down     Glyph = `<path d="M6 9L12 15L18 9"/>`
	More     Glyph = `<circle cx="5" cy="12" r="1"/><circle cx="12" cy="12" r="1"/><circle cx="19" cy="12" r="1"/>`
	Copy     Glyph = `<path d="M9 9H20V20H9ZM5 15H4V4H15V5"/>`
	Undo     Glyph = `<path d="M8 5L4 9L8 13M4 9H14C22 9 22 19 14 19H9"/>`
	Reload   Glyph = `<path d="M20 4V9H15M19.5 8.5C16 1.5 4 3 4 12C4 21 17 23 19.8 14"/>`
	Terminal Glyph = `<path d="M3 4.5H21V19.5H3ZM7 9.5L10 12L7 14.5M13 15H17"/>`
	Lock     Glyph = `<path d="M5 11H19V20H5ZM8 11V8C8 2.7 16 2.7 16 8V11"/>`
)

// Icon is a Fyne Icon that shows a Glyph in a Tone.
type Icon struct{ widget.Icon }

// NewIcon returns an icon. Its own size goes with body text.
func NewIcon(glyph Glyph, tone Tone) *Icon {
	i := &Icon{widget.Icon{Resource: glyph.in(tone)}}
	i.ExtendBaseWidget(i)
	return i
}

// Set changes the drawing.
func (i *Icon) Set(glyph Glyph, tone Tone) { i.SetResource(glyph.in(tone)) }

func (g Glyph) in(tone Tone) fyne.Resource { return glyphResource{g, tone} }

// glyphResource is a PNG in the colours of the present theme. It is not an SVG,
// because Fyne neither scales nor recolours the strokes of one.
type glyphResource struct {
	glyph Glyph
	tone  Tone
}

// drawnGlyphs maps SVG text to PNG bytes.
var drawnGlyphs sync.Map

func (glyphResource) Name() string { return "glyph.png" }

func (r glyphResource) Content() []byte {
	const grid, pixels, stroke = 24, 64, 1.9
	red, green, blue, _ := r.tone.RGBA()
	svg := fmt.Sprintf(`<svg viewBox="0 0 %d %[1]d"><g fill="none" stroke="#%02x%02x%02x" stroke-width="%.2f" `+
		`stroke-linecap="round" stroke-linejoin="round">%s</g></svg>`, grid, red>>8, green>>8, blue>>8, stroke*pixels/grid, r.glyph)
	if drawn, ok := drawnGlyphs.Load(svg); ok {
		return drawn.([]byte)
	}
	picture := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	if shapes, err := oksvg.ReadIconStream(strings.NewReader(svg)); err == nil {
		shapes.SetTarget(0, 0, pixels, pixels)
		shapes.Draw(rasterx.NewDasher(pixels, pixels, rasterx.NewScannerGV(pixels, pixels, picture, picture.Rect)), 1)
	}
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, picture) // A buffer takes every write.
	drawnGlyphs.Store(svg, encoded.Bytes())
	return encoded.Bytes()
}
