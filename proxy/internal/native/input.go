package native

import (
	"strconv"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
)

type inputWriter struct {
	*rawjson.Builder
	full             bool
	replaysSummaries bool
	replies          int // messages of the assistant so far
}

func writeInput(b *rawjson.Builder, p *conv.Prompt) {
	w := inputWriter{Builder: b.Array("input"), full: p.Profile.FullResponses, replaysSummaries: p.Profile.Replay != "none"}
	for _, turn := range p.Turns {
		for _, item := range turn.Items {
			w.item(item)
		}
		for _, result := range turn.Results {
			w.item(result)
		}
		// Half-native servers drop or refuse images in results.
		if media := turn.ResultMedia(); !w.full && len(media) > 0 {
			w.item(conv.UserSays(media...))
		}
	}
	b.End()
}

func (w *inputWriter) item(item conv.Item) {
	switch {
	case item.Raw != nil && (w.full || item.Kind == conv.AgentItem):
		w.Raw("", asSent(item))
	case item.Kind == conv.AssistantItem:
		// Servers that validate with OpenAI's types demand an id, a status and annotations.
		w.replies++
		w.Typed("", "message").String("id", "msg_"+strconv.Itoa(w.replies)).String("role", "assistant").String("status", "completed")
		w.OptionalString("phase", item.Phase).Array("content")
		w.Typed("", "output_text").Text("text", conv.Lines(item.Parts)...).Array("annotations").End().End().End().End()
	case item.Kind == conv.ReasoningItem:
		w.reasoning(item)
	case item.Kind == conv.CallItem:
		w.Typed("", "function_call").String("call_id", item.Call.ID).String("name", item.Call.Name)
		w.OptionalString("namespace", item.Call.Namespace).Quoted("arguments", item.Call.Arguments).End()
	case item.Kind == conv.ResultItem:
		w.result(item)
	default:
		responses.WriteUserItem(w.Builder, item)
	}
}

func (w *inputWriter) result(item conv.Item) {
	kind := "function_call_output"
	if w.full && item.Call.Shape == conv.CustomShape {
		kind = "custom_tool_call_output"
	}
	switch {
	case w.full && item.Call.Shape == conv.ToolSearchShape:
		w.Typed("", "tool_search_output").String("execution", "client").String("status", "completed").Array("tools").End()
	case w.full && conv.HasMedia(item.Parts):
		responses.InputParts(w.Typed("", kind), "output", item.Parts)
	default:
		w.Typed("", kind).Text("output", conv.ResultText(item)...)
	}
	w.String("call_id", item.Call.ID).End()
}

func (w *inputWriter) reasoning(item conv.Item) {
	state, text := item.State, conv.Paragraphs(item.Parts)
	if state.Kind != conv.NativeSummaryState && state.Kind != conv.NativeTextState {
		return
	}
	isText := state.Kind == conv.NativeTextState && len(text) > 0
	id := state.Label
	if !isText && len(state.Data) == 0 {
		if len(text) == 0 || !w.replaysSummaries {
			return
		}
		// With its id, a plain summary would name an item that a stateless server does not have.
		id = ""
	}
	w.Typed("", "reasoning").OptionalString("id", id).Array("summary")
	if isText {
		w.End().Array("content").Typed("", "reasoning_text").Text("text", text...).End()
	} else if len(text) > 0 {
		w.Typed("", "summary_text").Text("text", text...).End()
	}
	w.End()
	if len(state.Data) > 0 {
		w.Text("encrypted_content", state.Data)
	}
	w.End()
}

// idPrefixes are what OpenAI demands of an item's id.
var idPrefixes = map[string]string{"message": "msg", "function_call": "fc", "custom_tool_call": "ctc"}

// asSent returns an item as the client sent it, but for ids that the gateway would refuse and our mark.
func asSent(item conv.Item) rawjson.Value {
	dropID := item.DropID || item.ID != "" && !strings.HasPrefix(item.ID, idPrefixes[item.Type])
	marked := item.State.Kind == conv.FullState
	if !dropID && !item.NewCallID && !marked {
		return item.Raw
	}
	members := item.Raw.Object()
	if dropID {
		members.Delete("id")
	}
	if item.NewCallID {
		members.Set("call_id", rawjson.Encode(item.Call.ID))
	}
	if marked {
		members.Set("encrypted_content", item.State.Data.Value())
	}
	return members.Value()
}
