//go:build ignore

// Generate draws every bitmap in this folder: the app icons from icon.svg, and
// the tray icons from the shapes below.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"log"
	"os"
	"strings"

	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

// Tray shapes, on a grid of 64. A badge sits in a hole cut out of the icon, so
// that the states differ in outline as well as in colour.
const (
	trayTile = `<rect x="3" y="3" width="58" height="58" rx="14" ry="14" fill="#5B55E8"/>`
	trayMark = `<circle cx="19" cy="44" r="6"/><circle cx="45" cy="20" r="6"/><path d="M26 44 C40 44 24 20 38 20"/>`
	barMark  = `<circle cx="14" cy="47" r="8"/><circle cx="50" cy="17" r="8"/><path d="M23 47 C41 47 23 17 41 17"/>`
	hole     = `<circle cx="50" cy="50" r="17"/>`
	dot      = `<circle cx="50" cy="50" r="%d" fill="%s"/>`
	bang     = `<rect x="47.5" y="41" width="5" height="11" rx="2" ry="2"/><circle cx="50" cy="56.5" r="2.8"/>`
)

func main() {
	source, err := os.ReadFile("icon.svg")
	must(err)
	icon := func(size int) *image.RGBA { return render(string(source), size) }
	write("icon.png", encode(icon(512)))
	write("icon.ico", ico(icon, 16, 24, 32, 48, 64, 256))
	write("icon.icns", icns(icon))

	for state, colour := range map[string]string{"ready": "", "working": "#22C55E", "attention": "#FBBF24"} {
		tile := func(size int) *image.RGBA {
			return trayIcon(size, trayTile+stroked(trayMark, "#FFF", 5), state, colour)
		}
		write("tray/"+state+".png", encode(hardEdged(tile(64))))
		write("tray/"+state+".ico", ico(tile, 16, 20, 24, 32, 48))
		write("tray/"+state+"-template.png", encode(trayIcon(64, stroked(barMark, "#000", 6), state, "#000")))
	}
}

func trayIcon(size int, base, state, colour string) *image.RGBA {
	img := shapes(base, size)
	if state == "ready" {
		return img
	}
	cut(img, hole)
	if state == "working" {
		paint(img, fmt.Sprintf(dot, 11, colour))
		return img
	}
	paint(img, fmt.Sprintf(dot, 14, colour))
	if colour == "#000" {
		cut(img, bang)
	} else {
		paint(img, bang)
	}
	return img
}

func stroked(paths, colour string, width int) string {
	return fmt.Sprintf(`<g fill="none" stroke="%s" stroke-width="%d" stroke-linecap="round">%s</g>`, colour, width, paths)
}

func shapes(body string, size int) *image.RGBA {
	return render(`<svg viewBox="0 0 64 64">`+body+`</svg>`, size)
}

func paint(img *image.RGBA, body string) {
	draw.Draw(img, img.Rect, shapes(body, img.Rect.Dx()), image.Point{}, draw.Over)
}

func cut(img *image.RGBA, body string) {
	mask := shapes(body, img.Rect.Dx())
	for i := range img.Pix {
		img.Pix[i] = uint8(int(img.Pix[i]) * (255 - int(mask.Pix[i|3])) / 255)
	}
}

// render scales stroke widths itself, because oksvg does not.
func render(svg string, size int) *image.RGBA {
	icon, err := oksvg.ReadIconStream(strings.NewReader(svg), oksvg.StrictErrorMode)
	must(err)
	for i := range icon.SVGPaths {
		icon.SVGPaths[i].LineWidth *= float64(size) / icon.ViewBox.W
	}
	icon.SetTarget(0, 0, float64(size), float64(size))
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, img, img.Rect)), 1)
	return img
}

// hardEdged makes each pixel opaque or clear: systray garbles the others on Linux.
func hardEdged(img *image.RGBA) image.Image {
	hard := image.NewNRGBA(img.Rect)
	draw.Draw(hard, hard.Rect, img, image.Point{}, draw.Src)
	for i := 3; i < len(hard.Pix); i += 4 {
		hard.Pix[i] = hard.Pix[i] / 128 * 255
	}
	return hard
}

func ico(icon func(int) *image.RGBA, sizes ...int) []byte {
	le := binary.LittleEndian
	head := le.AppendUint16([]byte{0, 0, 1, 0}, uint16(len(sizes)))
	var body []byte
	for _, size := range sizes {
		data := encode(icon(size))
		head = append(head, byte(size), byte(size), 0, 0, 1, 0, 32, 0)
		head = le.AppendUint32(head, uint32(len(data)))
		head = le.AppendUint32(head, uint32(6+16*len(sizes)+len(body)))
		body = append(body, data...)
	}
	return append(head, body...)
}

// icns leaves the margin around the tile that macOS icons have.
func icns(icon func(int) *image.RGBA) []byte {
	chunk := func(kind string, data []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(data))), data...)
	}
	var body []byte
	for _, entry := range []struct {
		kind string
		size int
	}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic09", 512}, {"ic10", 1024}} {
		img := image.NewRGBA(image.Rect(0, 0, entry.size, entry.size))
		inner := img.Rect.Inset(entry.size * 7 / 100)
		draw.Draw(img, inner, icon(inner.Dx()), image.Point{}, draw.Src)
		body = append(body, chunk(entry.kind, encode(img))...)
	}
	return chunk("icns", body)
}

func encode(img image.Image) []byte {
	var out bytes.Buffer
	must((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, img))
	return out.Bytes()
}

func write(name string, data []byte) { must(os.WriteFile(name, data, 0o644)) }

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
