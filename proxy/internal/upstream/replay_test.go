package upstream

import (
	"os"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/responses"
)

// Threads keep their state for ever, so this sample must never change.
func TestStateOfVersion1Replays(t *testing.T) {
	sample, err := os.ReadFile("testdata/thread-state-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	request, failure := responses.Read(sample)
	if failure != nil {
		t.Fatal(failure)
	}
	for i, wanted := range [][]string{
		{`"reasoning_content":"Plain thought.`, `"data":"detail-blob"`, `"thought_signature":"call-signature"`, `<mm:think>Tagged thought.</mm:think>`, `"reasoning":"Field thought."`, `"thinking":[{"type":"text","text":"Part thought."}]`},
		{`"thinking":"Signed thought.","signature":"thinking-signature"`, `"data":"redacted-blob"`},
		{`"id":"rs_1","summary":[],"encrypted_content":"native-blob"`, `"type":"reasoning_text","text":"Native thought."`},
		{`"id":"rs_3","summary":[],"encrypted_content":"full-blob"`},
	} {
		o, failure := benches()[i].encode(request)
		if failure != nil {
			t.Fatal(failure)
		}
		for _, part := range append(wanted, `The \"summary\": so far.`, "They wade.") {
			if !strings.Contains(string(slices.Concat(o.Body...)), part) {
				t.Errorf("%v: %s is not in %s", benches()[i], part, o.Body)
			}
		}
	}
}
