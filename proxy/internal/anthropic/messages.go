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

func isSigned(item conv.Item) bool {
	return item.State.Kind == conv.RedactedState || item.State.Kind == conv.ThinkingState && len(item.State.Data) > 0
}

// assistant writes thinking first and calls last, as the wire demands.
func (w *messageWriter) assistant(turn conv.Turn, replaysThinking bool) {
	// A reply that began with thinking is the model's own, and must keep its order.
	inOrder := isSigned(turn.Items[0])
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
		if call := item.Call; item.Kind == conv.CallItem {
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
	switch state := item.State; {
	case state.Kind == conv.RedactedState:
		w.speak("assistant")
		w.Typed("", "redacted_thinking").Text("data", state.Data).End()
	case isSigned(item), state.Kind == conv.ThinkingState && w.prompt.Profile.ReplayRequired:
		w.speak("assistant")
		w.Typed("", "thinking").Text("thinking", conv.Paragraphs(item.Parts)...).Text("signature", state.Data).End()
	}
}
