package scenario

import (
	"fmt"
	"testing"

	"patchbay/proxy/proxytest"
)

func TestNoLessonQuotesThePrompt(t *testing.T) {
	const secret = "The merger with Acme closes on Friday"
	for _, test := range []struct {
		path, learned string
		refusal       proxytest.Reply
	}{
		{"/responses", "context_window=32768", refusing(400, "This model's maximum context length is 32768 tokens. Input: "+secret)},
		{"/responses/compact", "compact=false", refusing(404, "Not found. Input: "+secret)},
	} {
		r := fullWire.playing(t, test.refusal, proxytest.Reply{Text: "The gist."})
		journal := r.watch()
		r.stream = false
		_, _ = r.post(t.Context(), test.path, asking(secret)) // The overflow is an error, and still teaches.
		wantEqual(t, "learned", journal.learned(), test.learned)
		wantIn(t, "the reason", fmt.Sprint(journal.lessons), "Input: [prompt text]")
		wantNotIn(t, "the reason", fmt.Sprint(journal.lessons), "merger")
	}
}
