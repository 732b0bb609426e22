package kit

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
)

func TestBreakingLinesLosesNothing(t *testing.T) {
	text := "short\r\n\n    " + strings.Repeat("some words ", 30) + "\n" + strings.Repeat("网关", 50) + "\xff\n" + strings.Repeat(" ", 90) + "x"
	for _, columns := range []int{0, 33, 80} {
		var shown string
		for _, line := range breakLines(text, columns) {
			part := text[line.start:line.end]
			if cells := line.indent + len([]rune(part)) + strings.Count(part, "网") + strings.Count(part, "关"); cells > max(columns, 20) {
				t.Errorf("%q takes %d of %d columns", part, cells, columns)
			}
			shown += part
		}
		if want := strings.NewReplacer("\r", "", "\n", "").Replace(text); shown != want {
			t.Errorf("at %d columns the text became %q", columns, shown)
		}
	}
}

func TestAViewerScrollsFromMatchToMatch(t *testing.T) {
	useTheme(t, "light")
	filler := strings.Repeat("nothing here\n", 5000)
	viewer := NewViewer()
	viewer.Resize(fyne.NewSize(400, 300))
	viewer.SetText(filler + "first Needle(\n" + filler + "second needle(\n" + filler)
	viewer.Find("NEEDLE(")
	for i, want := range []string{"first", "second", "first"} {
		var shown string
		for _, line := range drawnLines(viewer) {
			shown += line.Text
		}
		if current, total := viewer.Matches(); current != i%2+1 || total != 2 || !strings.Contains(shown, want) {
			t.Errorf("match %d of %d shows %q, want %s", current, total, shown, want)
		}
		viewer.Step(1)
	}
}

func BenchmarkViewer(b *testing.B) {
	useTheme(b, "light")
	text := strings.Repeat("    func example() { return \"a line of a long prompt\" }\n", 80_000)
	viewer := NewViewer()
	viewer.Resize(fyne.NewSize(600, 400))
	b.Run("open 4 MB", func(b *testing.B) {
		for b.Loop() {
			viewer.SetText(text)
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			viewer.Find("absent")
		}
	})
}
