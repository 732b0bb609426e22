package conv

import (
	"strings"
	"testing"
)

func TestNearestEffort(t *testing.T) {
	for _, test := range [][3]string{
		{"medium", "low high max", "high"}, {"minimal", "low high", "low"}, {"xhigh", "low medium high", "high"},
		{"low", "none high", "high"}, {"none", "low high", "low"}, {"odd", "", "odd"}, {"", "low", ""},
	} {
		if got := NearestEffort(test[0], strings.Fields(test[1])); got != test[2] {
			t.Errorf("%s among %s: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}
