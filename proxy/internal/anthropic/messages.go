package anthropic

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// messageWriter joins turns into messages that alternate, from the user's to the user's.
type messageWriter struct {
	*rawjson.Builder
	prompt *conv.Prompt
	role   string // of the open message
}

func writeMessages(b *rawjson.Builder, p *conv.Prompt, marks, replaysThinking bool) {
	w := messageWriter{Builder: b.Array("messages"), prompt: p}
	previous, last := p.CachePoints()
	for i, turn := range p.Turns {
		mark := marks && (i == previous || i == last)
		if !turn.Assistant {
			w.user(turn.Items[0].Parts, mark)
			continue
		}
		if w.role == "" {
			w.user([]conv.Part{conv.Say("Begin.")}, false)
		}
		w.assistant(turn, replaysThinking)
		w.results(turn.Results, mark)
	}
	if w.role != "user" {
		w.user([]conv.Part{conv.Say("Continue.")}, false)
	}
	b.End().End().End()
}

func (w *messageWriter) speak(role string) {
	if w.role == role {
		return
	}
	if w.role != "" {
		w.End().End()
	}
	w.role = role
	w.Object("").Word("role", role).Array("content")
}

func isBlank(part conv.Part) bool { return part.Text.Blank() }

// withoutBlanks drops empty text, which the wire refuses.
func withoutBlanks(parts []conv.Part) []conv.Part {
	if !slices.ContainsFunc(parts, isBlank) {
		return parts
	}
	return slices.DeleteFunc(slices.Clone(parts), isBlank)
}

func (w *messageWriter) user(parts []conv.Part, mark bool) {
	parts = withoutBlanks(parts)
	for i, part := range parts {
		w.speak("user")
		conv.CacheMark(w.block(part), mark && i == len(parts)-1).End()
	}
}

func (w *messageWriter) results(results []conv.Item, mark bool) {
	for i, result := range results {
		w.speak("user")
		w.Typed("", "tool_result").String("tool_use_id", result.Call.ID)
		if parts := withoutBlanks(result.Parts); conv.HasMedia(parts) {
			w.Array("content")
			for _, part := range parts {
				w.block(part).End()
			}
			w.End()
		} else if len(parts) > 0 {
			w.Text("content", conv.Lines(parts)...)
		}
		conv.CacheMark(w.Builder, mark && i == len(results)-1).End()
	}
}

// isFinishedThinking is false for thinking that was cut off before its signature, which Anthropic refuses.
func isFinishedThinking(item conv.Item) bool {
	state := item.State
	return state.Kind == conv.RedactedState || state.Kind == conv.ThinkingState && (len(state.Data) > 0 || state.Label == conv.UnsignedLabel)
}

// assistant writes thinking first and calls last, as the wire demands.
func (w *messageWriter) assistant(turn conv.Turn, replaysThinking bool) {
	// A reply that began with thinking is the model's own, and must keep its order.
	inOrder := isFinishedThinking(turn.Items[0])
	for _, item := range turn.Items {
		if item.Kind == conv.ReasoningItem && replaysThinking {
			w.thinking(item)
		} else if inOrder {
			w.text(item)
		}
	}
	for _, item := range turn.Items {
		if !inOrder {
			w.text(item)
		}
	}
	for _, item := range turn.Items {
		if item.Kind == conv.CallItem {
			call := item.Call
			w.speak("assistant")
			w.Typed("", "tool_use").String("id", call.ID).String("name", call.Name).Raw("input", call.Arguments).End()
		}
	}
}

func (w *messageWriter) text(item conv.Item) {
	if item.Kind != conv.AssistantItem {
		return
	}
	if text := conv.Lines(withoutBlanks(item.Parts)); len(text) > 0 {
		w.speak("assistant")
		w.Typed("", "text").Text("text", text...).End()
	}
}

func (w *messageWriter) thinking(item conv.Item) {
	quirks := w.prompt.Profile
	required := item.State.Kind == conv.ThinkingState && quirks.ReplayRequired
	if required || isFinishedThinking(item) && !quirks.DropSignatures {
		w.speak("assistant")
		conv.WriteThinkingBlock(w.Builder, item)
	}
}
