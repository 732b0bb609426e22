package gateway

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func FuzzHide(f *testing.F) {
	f.Add(`{"error":"bad key \u0022`, `%22 &lt;\n`, uint8(0), uint8(5))
	f.Add("", "\r\n&#x26;amp;", uint8(3), uint8(9))
	names := slices.Sorted(maps.Keys(escapers))
	f.Fuzz(func(t *testing.T, before, after string, inner, outer uint8) {
		spelled := escapers[names[int(outer)%len(names)]](escapers[names[int(inner)%len(names)]](awkwardKey))
		// The words keep an escape in the surrounding text from reaching into the key.
		const words = " . . . . the key "
		got := Hide(before+words+spelled+words+after, awkwardKey)
		if !strings.Contains(got, words+"[redacted]"+words) || strings.Contains(got, spelled) {
			t.Fatalf("%q was left in %q", spelled, got)
		}
		if len(before) >= shortestSecret && strings.Contains(Hide("\x00"+before+after, before), before) && !strings.ContainsAny(before, "[redacted]") {
			t.Fatalf("the secret %q was left", before)
		}
	})
}
