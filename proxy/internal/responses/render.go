package responses

import (
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// callShapes spells each shape of call.
var callShapes = [...]struct{ itemType, idPrefix, events, field string }{
	conv.FunctionShape:   {"function_call", "fc", "response.function_call_arguments", "arguments"},
	conv.CustomShape:     {"custom_tool_call", "ctc", "response.custom_tool_call_input", "input"},
	conv.ToolSearchShape: {"tool_search_call", "tsc", "", "arguments"},
}

func (item *openItem) render(status string) rawjson.Value {
	var b rawjson.Builder
	b.Grow(len(item.text) + len(item.state.Data) + 256)
	b.Object("").Text("id", item.id)
	switch item.kind {
	case openMessage:
		b.String("type", "message").String("role", "assistant").String("status", status).OptionalString("phase", item.phase)
		b.Array("content")
		if len(item.text) > 0 {
			textPart(&b, "", item.text)
		}
		b.End()
	case openReasoning:
		b.String("type", "reasoning").Array("summary")
		if len(item.text) > 0 {
			summaryPart(&b, "", item.text)
		}
		b.End()
		if status != "in_progress" {
			b.Text("encrypted_content", item.state.Encode())
		}
	default:
		item.renderCall(&b, status)
	}
	return b.End().Bytes()
}

func (item *openItem) renderCall(b *rawjson.Builder, status string) {
	call := item.call
	shape := callShapes[call.Shape]
	b.String("type", shape.itemType).String("status", status).String("call_id", call.ID)
	if call.Shape == conv.ToolSearchShape {
		arguments := rawjson.Value(item.text.AppendPlain(nil))
		if !arguments.IsObject() {
			arguments = rawjson.Value("{}")
		}
		b.String("execution", "client").Raw(shape.field, arguments.OneLine())
		return
	}
	b.String("name", call.Name).OptionalString("namespace", call.Namespace).Text(shape.field, item.text)
	if call.Plaintext {
		b.Array("encrypted_function_args").End()
	}
}

// textPart adds the text of an assistant's message.
func textPart(b *rawjson.Builder, name string, text ...rawjson.Text) *rawjson.Builder {
	return b.Typed(name, "output_text").Text("text", text...).Array("annotations").End().Array("logprobs").End().End()
}

func summaryPart(b *rawjson.Builder, name string, text rawjson.Text) *rawjson.Builder {
	return b.Typed(name, "summary_text").Text("text", text).End()
}

// SearchItem returns the item that shows a web search to the user.
func SearchItem(id, status, query string) rawjson.Value {
	var b rawjson.Builder
	b.Typed("", "web_search_call").String("id", id).String("status", status)
	return b.Typed("action", "search").String("query", query).End().End().Bytes()
}

// CompactionItem returns the item that stands for a summarised history.
func CompactionItem(summary rawjson.Text) rawjson.Value {
	var b rawjson.Builder
	state := conv.State{Kind: conv.SummaryState, Data: summary}
	return b.Typed("", "compaction").String("id", conv.NewID("cmp")).Text("encrypted_content", state.Encode()).End().Bytes()
}

// WriteUserItem adds a user's message as an item.
func WriteUserItem(b *rawjson.Builder, message conv.Item) *rawjson.Builder {
	b.Typed("", "message").String("role", "user")
	return InputParts(b, "content", message.Parts).End()
}

// InputParts adds content as the Responses API spells it.
func InputParts(b *rawjson.Builder, name string, parts []conv.Part) *rawjson.Builder {
	b.Array(name)
	for _, part := range parts {
		switch _, _, inline := part.DataURL(); {
		case part.Kind == conv.ImagePart:
			b.Typed("", "input_image").Text("image_url", part.Text).String("detail", cmp.Or(part.Detail, "auto"))
		case part.Kind == conv.AudioPart:
			b.Typed("", "input_audio").Text("audio_url", part.Text)
		case part.Kind == conv.FilePart && inline:
			b.Typed("", "input_file").Text("file_data", part.Text).OptionalString("filename", part.Detail)
		case part.Kind == conv.FilePart:
			b.Typed("", "input_file").Text("file_url", part.Text)
		default:
			b.Typed("", "input_text").Text("text", part.Text)
		}
		b.End()
	}
	return b.End()
}
