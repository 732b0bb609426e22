package markup

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
)

func FuzzFilter(f *testing.F) {
	for _, dialect := range slices.Sorted(maps.Keys(spellings)) {
		f.Add(spellings[dialect], uint8(6))
	}
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		reply = "Text.\n" + strings.ToValidUTF8(reply, "?")
		var got passed
		filter := got.filter(Filter{})
		stream(filter, conv.TextDelta, reply, 1+int(size))
		if filter.Finish(conv.Stop) != Called {
			if got.text != reply || got.calls != "" {
				t.Fatalf("a reply with no call became %+v", got)
			}
			return
		}
		held, isStart := strings.CutPrefix(reply, got.text)
		calls := parse([]byte(held)).calls
		if !isStart || len(calls) == 0 || slices.ContainsFunc(calls, func(c call) bool { return !c.arguments.IsObject() }) {
			t.Fatalf("a reply with calls became %+v", got)
		}

		var quoted passed
		filter = quoted.filter(Filter{})
		stream(filter, conv.TextDelta, strings.Repeat("~", len(reply)+3)+"\n"+reply, 1+int(size))
		if filter.Finish(conv.Stop) != None {
			t.Fatalf("markup in a code block became %+v", quoted)
		}
	})
}
