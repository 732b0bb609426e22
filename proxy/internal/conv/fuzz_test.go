package conv

import (
	"maps"
	"slices"
	"testing"
	"time"

	"patchbay/proxy/record"
)

func FuzzParseError(f *testing.F) {
	for _, rule := range slices.Sorted(maps.Keys(bodyForRule)) {
		f.Add(uint16(bodyForRule[rule].status), []byte(bodyForRule[rule].body))
	}
	f.Add(uint16(429), []byte(`{"error":{"message":"Try again in 1h 2.5 min","resets_at":1e300,"retry_after":"-1"}}`))
	f.Add(uint16(429), []byte(`{"error":{"resets_at":1,"resets_in_seconds":"Inf"}}`))
	f.Add(uint16(400), []byte(`{"error":{"message":"This model's maximum context length is 32,768 tokens"}}`))
	f.Fuzz(func(t *testing.T, status uint16, body []byte) {
		e := ParseError(int(status%600), body)
		switch {
		case e.Message == "" || e.Fault == "":
			t.Fatalf("no message or no fault: %#v", e)
		case e.RetryAfter < 0 || e.RetryAfter > 24*time.Hour || e.RetryAfter > 0 && !e.Passing():
			t.Fatalf("an impossible wait: %#v", e)
		case e.Window < 0 || e.Window > 0 && e.Fault != record.Overflow:
			t.Fatalf("an impossible window: %#v", e)
		}
	})
}
