package gemini

import (
	"testing"

	"patchbay/proxy/internal/conv"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"candidates":[{"content":{"parts":[{"text":"Hm.","thought":true},{"text":"Yes.","thoughtSignature":"c2ln"}]},"finishReason":"STOP"}]}`))
	f.Add([]byte(`[{"candidates":[{"content":{"parts":[{"functionCall":{"name":"default_api:f","args":{"a":1}},"thoughtSignature":"c2ln"}]}}]},` +
		`{"usageMetadata":{"promptTokenCount":9,"cachedContentTokenCount":4,"candidatesTokenCount":2,"thoughtsTokenCount":1}}]`))
	f.Add([]byte(`{"promptFeedback":{"blockReason":"SAFETY"}}`))
	f.Add([]byte(`{"error":{"code":429,"details":[{"retryDelay":"12s"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		calls := 0
		decoder := newDecoder(&conv.Prompt{}, func(e conv.Event) {
			if !e.Text.Value().Valid() || !e.State.Data.Value().Valid() || e.Call.Extra != nil && !e.Call.Extra.IsObject() {
				t.Fatalf("an event holds broken JSON: %+v", e)
			}
			if e.Kind != conv.CallFragment {
				return
			}
			if e.Call.ID == "" || e.Index != calls {
				t.Fatalf("call %d is %+v", calls, e)
			}
			calls++
		})
		_, _ = decoder.Decode(data) // Most inputs are unreadable, and the events before that must still be sound.
		if decoder.Finishing() != (decoder.Outcome().Finish != "") {
			t.Fatalf("the decoder is finishing with %+v", decoder.Outcome())
		}
	})
}
