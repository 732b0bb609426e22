package gemini

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// signatureState is how a thought signature rides in a thread. It is the form that Google's Chat
// endpoint uses, so a thread keeps its signatures when its gateway changes between the two wires.
type signatureState struct {
	Google struct {
		Signature rawjson.Text `json:"thought_signature"`
	} `json:"google"`
}

func wrapSignature(signature rawjson.Text) rawjson.Value {
	if len(signature) == 0 {
		return nil
	}
	var state signatureState
	state.Google.Signature = signature
	return rawjson.Encode(state)
}

// signaturesOf returns a reply's signatures by the id of their call. That of its text has an empty id.
func signaturesOf(turn conv.Turn) map[string]rawjson.Text {
	signatures := map[string]rawjson.Text{}
	for _, item := range turn.Items {
		var state signatureState
		if item.State.Kind == conv.ExtraState && rawjson.Decode(item.State.JSON(), &state) == nil {
			signatures[item.State.Label] = state.Google.Signature
		}
	}
	return signatures
}
