package kit

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
)

func useTheme(t testing.TB, appearance string) {
	test.NewTempApp(t).Settings().SetTheme(Theme{Appearance: appearance})
}

// drawnLines returns the lines that Fyne paints for o.
func drawnLines(o Object) (lines []*canvas.Text) {
	switch o := o.(type) {
	case *canvas.Text:
		return []*canvas.Text{o}
	case *fyne.Container:
		for _, child := range o.Objects {
			lines = append(lines, drawnLines(child)...)
		}
	case fyne.Widget:
		for _, child := range test.WidgetRenderer(o).Objects() {
			lines = append(lines, drawnLines(child)...)
		}
	}
	return lines
}

func TestTextFitsItsWidthAndWrappingLosesNothing(t *testing.T) {
	useTheme(t, "light")
	letters := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, words := range []string{"a few plain words that go on for a while", strings.Repeat("unbroken", 90), strings.Repeat("网关", 40) + " x"} {
		for _, width := range []float32{30, 111, 400} {
			wrapped, cut := Body(words).Wrap(), Body(words)
			wrapped.Resize(fyne.NewSize(width, wrapped.heightAt(width)))
			cut.Resize(fyne.NewSize(width, cut.heightAt(width)))
			var shown string
			var height float32
			for _, line := range drawnLines(wrapped) {
				shown, height = shown+line.Text, height+line.MinSize().Height
			}
			lines := drawnLines(wrapped)
			if words[0] < utf8.RuneSelf { // Fyne cannot measure a cut in letters that its own font lacks.
				lines = append(lines, drawnLines(cut)...)
			}
			for _, line := range lines {
				if line.MinSize().Width > width {
					t.Errorf("%q is wider than %v", line.Text, width)
				}
			}
			if letters(shown) != letters(words) || height > wrapped.Size().Height || len(drawnLines(cut)) != 1 {
				t.Errorf("at %v, %q became %q, %v high in %v", width, words, shown, height, wrapped.Size())
			}
		}
	}
}

func TestAParagraphIsSelectedByMouseAndSkippedByTab(t *testing.T) {
	useTheme(t, "light")
	paragraph, button := Note("copy these words"), Secondary("Next", func() {})
	c := test.NewTempWindow(t, Pad(20, 20, Column(10, paragraph, button))).Canvas()
	c.FocusNext()
	if c.Focused() != button {
		t.Errorf("Tab went to %T", c.Focused())
	}
	test.MoveMouse(c, fyne.NewPos(40, 34))
	selection := test.WidgetRenderer(paragraph).Objects()[1].(fyne.DoubleTappable)
	selection.DoubleTapped(&fyne.PointEvent{Position: fyne.NewPos(12, 14)})
	if got := paragraph.SelectedText(); got != "copy" {
		t.Errorf("a double click selected %q", got)
	}
}

func TestChartScalesToItsBarsAndReadsThemOut(t *testing.T) {
	useTheme(t, "light")
	chart := NewChart(130, []Series{{"in", Accent}, {"out", Teal}}, []Bar{
		{Values: []float64{20, 0}, Readout: "first"}, {Values: []float64{40, 33}, Readout: "second"},
	}, func(v float64) string { return fmt.Sprint(v) })
	chart.Resize(fyne.NewSize(456, 156))
	if top, low, high := chart.ticks[chartSteps].Text, chart.blocks[0][0].Size().Height, chart.blocks[1][0].Size().Height; top != "80" || low != 25 || high != 50 {
		t.Errorf("the axis ends at %s, and 20 and 40 are %v and %v high", top, low, high)
	}
	chart.MouseIn(&desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: fyne.NewPos(400, 50)}})
	if got := chart.readout.Text; got != "second" {
		t.Errorf("the readout is %q", got)
	}
}

// The floor is WCAG's for body text.
func TestTextHasEnoughContrast(t *testing.T) {
	luminance := func(tone Tone) float64 {
		linear := func(v uint32) float64 { return math.Pow((float64(v)/0xffff+0.055)/1.055, 2.4) }
		r, g, b, _ := tone.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	for _, appearance := range []string{"light", "dark"} {
		useTheme(t, appearance)
		pairs := [][2]Tone{{OnAccent, Accent}, {Muted, Sidebar}}
		for _, ink := range []Tone{Ink, Muted, Accent, Good, Warn, Bad} {
			pairs = append(pairs, [2]Tone{ink, Page}, [2]Tone{ink, Surface}, [2]Tone{ink, ink.soft()})
		}
		for _, pair := range pairs {
			a, b := luminance(pair[0]), luminance(pair[1])
			if ratio := max(a, b) / min(a, b); ratio < 4.5 {
				t.Errorf("%s: tone %d on %d has contrast %.1f", appearance, pair[0], pair[1], ratio)
			}
		}
	}
}
