package chat

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// thinkingBlock is how LiteLLM carries Claude's thinking over Chat. A stream
// sends the text in fragments, and then the signature.
type thinkingBlock struct {
	Thinking  rawjson.Text `json:"thinking"`
	Signature rawjson.Text `json:"signature"`
	Redacted  rawjson.Text `json:"data"`
}

// readThinkingBlocks makes the same states as the Anthropic wire does, so that a
// thread keeps its thinking when it moves between the two.
func (d *Decoder) readThinkingBlocks(blocks []thinkingBlock) {
	for _, block := range blocks {
		signed := len(block.Signature) > 0
		// Some releases repeat the whole text beside the signature.
		if !signed || !d.inThinkingBlock {
			d.think(block.Thinking, conv.ReasoningContentState)
		}
		d.inThinkingBlock = !signed && (d.inThinkingBlock || len(block.Thinking) > 0)
		if signed {
			d.emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.ThinkingState, Data: block.Signature}})
		} else if len(block.Redacted) > 0 {
			d.emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.RedactedState, Data: block.Redacted}})
		}
	}
}

func (b thinkingBlock) hasContent() bool {
	return len(b.Thinking)+len(b.Signature)+len(b.Redacted) > 0
}

func isThinkingBlock(item conv.Item) bool {
	return (item.State.Kind == conv.ThinkingState || item.State.Kind == conv.RedactedState) && len(item.State.Data) > 0
}

// thinkingBlocks gives a reply's signed thinking back, which Claude needs to go on thinking in a tool loop.
func (w *messageWriter) thinkingBlocks(turn conv.Turn) {
	if w.prompt.Profile.Replay == "none" || !slices.ContainsFunc(turn.Items, isThinkingBlock) {
		return
	}
	w.Array("thinking_blocks")
	for _, item := range turn.Items {
		if isThinkingBlock(item) {
			conv.WriteThinkingBlock(w.Builder, item)
		}
	}
	w.End()
}
