package chat

import (
	"cmp"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

type messageWriter struct {
	*rawjson.Builder
	prompt   *conv.Prompt
	marks    bool // Content is then always a list of parts, so that a moving mark changes nothing else.
	lastRole string
}

func writeMessages(b *rawjson.Builder, p *conv.Prompt) {
	w := messageWriter{Builder: b.Array("messages"), prompt: p, marks: p.Profile.CacheMarks == "on"}
	if system := conv.Paragraphs(p.System); len(system) > 0 {
		w.begin("system").text(system, true).End()
	}
	previous, last := p.CachePoints()
	for i, turn := range p.Turns {
		mark := i == previous || i == last
		if turn.Assistant {
			w.assistant(turn)
			w.results(turn, mark)
		} else {
			w.user(turn.Items[0].Parts, mark)
		}
	}
	if w.lastRole == "assistant" && p.Profile.BridgeToolToUser {
		w.user([]conv.Part{conv.Say("Continue.")}, false)
	}
	b.End()
}

func (w *messageWriter) begin(role string) *messageWriter {
	w.lastRole = role
	w.Object("").Word("role", role)
	return w
}

func (w *messageWriter) text(pieces []rawjson.Text, mark bool) *rawjson.Builder {
	if !w.marks || len(pieces) == 0 {
		return w.Text("content", pieces...)
	}
	return conv.CacheMark(w.Array("content").Typed("", "text").Text("text", pieces...), mark).End().End()
}

func (w *messageWriter) user(parts []conv.Part, mark bool) {
	if w.lastRole == "tool" && w.prompt.Profile.BridgeToolToUser {
		w.begin("assistant").String("content", "I have the tool results.").End()
	}
	w.begin("user")
	if !conv.HasMedia(parts) {
		w.text(conv.Lines(parts), mark).End()
		return
	}
	w.Array("content")
	for i, part := range parts {
		if len(part.Text) > 0 {
			conv.CacheMark(w.part(part), w.marks && mark && i == len(parts)-1).End()
		}
	}
	w.End().End()
}

// part opens one part of a user's content.
func (w *messageWriter) part(part conv.Part) *rawjson.Builder {
	mediaType, data, inline := part.DataURL()
	switch {
	case part.Kind == conv.TextPart:
		return w.Typed("", "text").Text("text", part.Text)
	case part.Kind == conv.ImagePart:
		detail := strings.Replace(part.Detail, "original", "high", 1)
		if w.prompt.Omits("detail") {
			detail = ""
		}
		return w.Typed("", "image_url").Object("image_url").Text("url", part.Text).OptionalString("detail", detail).End()
	case !inline:
		return w.Typed("", "text").Text("text", rawjson.Text("[A file is left out, as this model cannot fetch it: "), part.Text, rawjson.Text("]"))
	case part.Kind == conv.AudioPart:
		format := strings.Replace(strings.TrimPrefix(mediaType, "audio/"), "mpeg", "mp3", 1)
		return w.Typed("", "input_audio").Object("input_audio").Text("data", data).String("format", format).End()
	}
	return w.Typed("", "file").Object("file").String("filename", cmp.Or(part.Detail, "file")).Text("file_data", part.Text).End()
}

func (w *messageWriter) results(turn conv.Turn, mark bool) {
	media := turn.ResultMedia()
	for i, result := range turn.Results {
		w.begin("tool").String("tool_call_id", result.Call.ID)
		w.text(conv.ResultText(result), mark && len(media) == 0 && i == len(turn.Results)-1).End()
	}
	if len(media) > 0 {
		w.user(media, mark)
	}
}

// assistant writes a reply's text, reasoning and calls as one message. A model
// that sees its text apart from its calls learns to stop after announcing a step.
func (w *messageWriter) assistant(turn conv.Turn) {
	said, thought := gather(turn)
	w.begin("assistant")
	w.reply(conv.Paragraphs(said), thought, turn.Calls())
	if len(thought.details) > 0 && w.prompt.Profile.Replay != "none" {
		w.Values("reasoning_details", thought.details)
	}
	w.thinkingBlocks(turn)
	w.Optional("extra_content", thought.extras[""])
	if turn.Calls() {
		w.toolCalls(turn, thought)
	}
	w.End()
}

func (w *messageWriter) toolCalls(turn conv.Turn, thought thought) {
	w.Array("tool_calls")
	filler := w.prompt.Profile.SignatureFiller
	for _, item := range turn.Items {
		if item.Kind != conv.CallItem {
			continue
		}
		call := item.Call
		w.Object("").String("id", call.ID).String("type", "function")
		w.Object("function").String("name", call.Name).Quoted("arguments", call.Arguments).End()
		if extra := thought.extras[item.ClientCallID]; extra != nil && item.ClientCallID != "" {
			w.Raw("extra_content", extra)
		} else if filler != "" {
			w.Object("extra_content").Object("google").String("thought_signature", filler).End().End()
		}
		filler = "" // Only a batch's first call is signed.
		w.End()
	}
	w.End()
}

// thought is the reasoning of one reply.
type thought struct {
	text    []rawjson.Text
	state   conv.State // Its kind says how the text came.
	details []rawjson.Value
	extras  map[string]rawjson.Value // by call id
}

func gather(turn conv.Turn) (said []conv.Part, t thought) {
	for _, item := range turn.Items {
		switch state := item.State; {
		case item.Kind == conv.AssistantItem:
			said = append(said, item.Parts...)
		case state.Kind == conv.ExtraState:
			if t.extras == nil {
				t.extras = map[string]rawjson.Value{}
			}
			t.extras[state.Label] = state.JSON()
		case item.Kind == conv.ReasoningItem:
			if state.Kind == conv.DetailsState {
				t.details = append(t.details, state.JSON().Array()...)
				state.Kind = cmp.Or(conv.StateKind(state.Label), state.Kind)
			}
			if text := conv.Paragraphs(item.Parts); len(text) > 0 {
				if t.text == nil {
					t.state = state
				}
				t.text = append(t.text, text...)
			}
		}
	}
	return said, t
}

// reply writes the content, and the reasoning in the form that this model wants it back.
func (w *messageWriter) reply(said []rawjson.Text, t thought, calls bool) {
	quirks := w.prompt.Profile
	form := conv.StateKind(quirks.Replay)
	if quirks.Replay == "as_received" {
		form = cmp.Or(t.state.Kind, conv.ReasoningContentState)
	}
	if quirks.ReplayRequired && form != conv.ReasoningFieldState {
		form = conv.ReasoningContentState
	}
	if quirks.ReplayRequired && len(t.text) == 0 && (calls || len(w.prompt.Functions) > 0) {
		t.text = []rawjson.Text{rawjson.Text("(no reasoning recorded)")}
	}
	if len(t.text) == 0 {
		form = ""
	}
	switch form {
	case conv.TagState:
		opener, closer := rawjson.Quote("<"+t.state.Label+">"), rawjson.Quote("</"+t.state.Label+">\n\n")
		w.Text("content", append(append(append([]rawjson.Text{opener}, t.text...), closer), said...)...)
	case conv.ThinkingPartsState:
		w.Array("content").Typed("", "thinking").Array("thinking").Typed("", "text").Text("text", t.text...).End().End().End()
		if len(said) > 0 {
			w.Typed("", "text").Text("text", said...).End()
		}
		w.End()
	case conv.ReasoningContentState, conv.ReasoningFieldState:
		w.Text("content", said...).Text(string(form), t.text...)
	default:
		w.Text("content", said...)
	}
}
