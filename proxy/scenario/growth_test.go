package scenario

import (
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

func TestSmallSilentCutIsFoundByTheLastCount(t *testing.T) {
	text := func(tokens int) string { return strings.Repeat("word", tokens) }
	for name, test := range map[string]struct {
		reasoning, counted int
		want               string
	}{
		"a message was dropped":     {0, 20_100, "context_length_exceeded"},
		"the thread grew":           {0, 23_000, ""},
		"the estimate was high":     {0, 21_600, ""},
		"its reasoning was dropped": {9000, 23_000, ""},
	} {
		first := listing
		first.Reasoning, first.ChunkSize, first.Usage = text(test.reasoning), 1<<20, &proxytest.Usage{Input: 20_000}
		second := proxytest.Reply{Text: "Done.", Usage: &proxytest.Usage{Input: test.counted}}
		r := chatWire.with(profile.Flags{"truncates_silently": "true"}).playing(t, first, second)
		req := thread(function("shell"), says("user", text(20_000)))
		req.CacheKey = "one-thread"
		req.extend(r.complete(req), `"`+text(3000)+`"`)
		wantEqual(t, name, r.ask(req).Error.Code, test.want)
	}
}
