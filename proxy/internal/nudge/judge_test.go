package nudge

import (
	"os"
	"strings"
	"testing"
)

// misjudged returns the endings of a file that the judge gets wrong, and how many there are of each label.
func misjudged(t *testing.T, file string) (wrong map[string][]string, total map[string]int) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	wrong, total = map[string][]string{}, map[string]int{}
	for line := range strings.Lines(string(data)) {
		label, text, isEnding := strings.Cut(strings.TrimSpace(line), "\t")
		if !isEnding {
			continue
		}
		total[label]++
		if Announces(strings.ReplaceAll(text, `\n`, "\n")) != (label == "early") {
			wrong[label] = append(wrong[label], text)
		}
	}
	return wrong, total
}

func TestTuningEndings(t *testing.T) {
	wrong, _ := misjudged(t, "tuning.tsv")
	for label, texts := range wrong {
		t.Errorf("these are %s:\n%s", label, strings.Join(texts, "\n"))
	}
}

// The endings that are misjudged are not shown, so that nobody tunes on them.
func TestHeldOutEndings(t *testing.T) {
	wrong, total := misjudged(t, "held-out.tsv")
	caught, pushed := total["early"]-len(wrong["early"]), len(wrong["done"])
	t.Logf("caught %d of %d early stops, and pushed %d of %d finished replies", caught, total["early"], pushed, total["done"])
	if total["early"]+total["done"] < 200 || caught*100 <= 85*total["early"] || pushed*100 >= total["done"] {
		t.Error("want over 85% caught and under 1% pushed, of at least 200 endings")
	}
}

func BenchmarkAnnounces(b *testing.B) {
	reply := strings.Repeat("The parser reads each line once and keeps no copy of it. ", 2000)
	for b.Loop() {
		Announces(reply)
	}
}
