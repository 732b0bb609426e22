package upstream

import (
	"os"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/responses"
)

// Threads keep their nudges for ever, so this sample must never change.
func TestNudgeOfVersion1ReachesAnyModelInItsOwnWords(t *testing.T) {
	sample, err := os.ReadFile("testdata/thread-nudge-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	request, failure := responses.Read(sample)
	if failure != nil {
		t.Fatal(failure)
	}
	for _, b := range benches() {
		message, failure := b.encode(request)
		if failure != nil {
			t.Fatal(failure)
		}
		if body := string(slices.Concat(message.Body...)); !strings.Contains(body, `An \"old\" nudge: go on.`) || strings.Contains(body, "patchbay1") {
			t.Errorf("%v: got %s", b, body)
		}
	}
}
