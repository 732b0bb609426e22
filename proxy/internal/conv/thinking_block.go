package conv

import "patchbay/proxy/internal/rawjson"

// UnsignedLabel marks a ThinkingState that its server finished without a
// signature. Such a server takes the thinking back without one.
const UnsignedLabel = "unsigned"

// WriteThinkingBlock adds a reasoning item in Anthropic's form, which some Chat gateways carry too.
func WriteThinkingBlock(b *rawjson.Builder, item Item) {
	if item.State.Kind == RedactedState {
		b.Typed("", "redacted_thinking").Text("data", item.State.Data).End()
		return
	}
	b.Typed("", "thinking").Text("thinking", Paragraphs(item.Parts)...).Text("signature", item.State.Data).End()
}
