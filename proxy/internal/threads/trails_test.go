package threads

import (
	"fmt"
	"slices"
	"testing"

	"patchbay/proxy/project"
)

// manyProjects returns a rule for each of many folders, and two places in each.
func manyProjects(count int) (rules project.Rules, places []project.Place) {
	for i := range count {
		folder := fmt.Sprint("/work/", i)
		rules = append(rules, &project.Rule{Place: project.Place{Folder: folder}})
		places = append(places, project.Place{Folder: folder}, project.Place{Folder: folder + "/src"})
	}
	return rules, places
}

func TestTrimmingKeepsOnePlaceForEachOlderRule(t *testing.T) {
	rules, places := manyProjects(20)
	kept := trimmed(places, rules)
	if want := keptPlaces + 20 - keptPlaces/2; len(kept) != want || !slices.Equal(rules.For(kept), rules.For(places)) {
		t.Errorf("want %d places under the same rules, got %v", want, kept)
	}
}

func BenchmarkTrimUnder100Rules(b *testing.B) {
	rules, places := manyProjects(100)
	for b.Loop() {
		trimmed(places, rules)
	}
}
