package responses

import (
	"bytes"
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// item has the fields of every item type that Patchbay knows. Each takes a value
// of any kind, so that a new type which reuses a name cannot fail the request.
type item struct {
	Type      rawjson.Text
	ID        rawjson.Text
	Role      rawjson.Text
	Phase     rawjson.Text
	Content   []conv.Part
	Summary   []conv.Part
	Encrypted rawjson.Text
	CallID    rawjson.Text
	Name      rawjson.Text
	Namespace rawjson.Text
	Arguments rawjson.Value
	Input     rawjson.Text
	Action    rawjson.Value
	Output    []conv.Part
	Result    []conv.Part
	Tools     []conv.Tool
	Execution rawjson.Text
	Author    rawjson.Text
	Recipient rawjson.Text
}

func (w *item) read(in *rawjson.Reader) {
	for name := range in.Members() {
		switch string(name) {
		case "type":
			w.Type = in.Text()
		case "id":
			w.ID = in.Text()
		case "role":
			w.Role = in.Text()
		case "phase":
			w.Phase = in.Text()
		case "content":
			w.Content = readContent(in)
		case "summary":
			w.Summary = readContent(in)
		case "encrypted_content":
			w.Encrypted = in.Text()
		case "call_id":
			w.CallID = in.Text()
		case "name":
			w.Name = in.Text()
		case "namespace":
			w.Namespace = in.Text()
		case "arguments":
			w.Arguments = in.Value()
		case "input":
			w.Input = in.Text()
		case "action":
			w.Action = in.Value()
		case "output":
			w.Output = readContent(in)
		case "result":
			w.Result = readContent(in)
		case "tools":
			w.Tools = readTools(in)
		case "execution":
			w.Execution = in.Text()
		case "author":
			w.Author = in.Text()
		case "recipient":
			w.Recipient = in.Text()
		default:
			in.Value()
		}
	}
}

func (r *reader) addItem(wire *item, raw rawjson.Value) {
	it := conv.Item{Type: wire.typeName(), ID: wire.ID.String(), Raw: raw}
	switch it.Type {
	case "message":
		wire.asMessage(&it)
	case "agent_message":
		wire.asAgentMessage(&it)
	case "reasoning":
		wire.asReasoning(&it)
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		wire.asCall(&it)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "mcp_tool_call_output":
		it.Kind, it.Call.ID = conv.ResultItem, wire.callID()
		it.Parts = append(wire.Output, wire.Result...)
	case "tool_search_output":
		wire.asSearchResult(&it)
		r.hoist(wire.Tools, conv.Loaded)
	case "additional_tools":
		it.Kind = conv.ControlItem
		r.hoist(wire.Tools, conv.Hoisted)
	case "compaction_trigger":
		it.Kind, r.Compact = conv.ControlItem, true
	case "compaction", "compaction_summary":
		wire.asCompaction(&it)
	default:
		wire.asOther(&it)
	}
	if it.State.Kind == conv.SearchState {
		r.addSearches(it.State)
	} else {
		r.Items = append(r.Items, it)
	}
	r.parts += len(it.Parts)
}

// typeName supplies the type that a message or a reference may leave out.
func (w *item) typeName() string {
	if len(w.Type) == 0 && len(w.ID) > 0 && len(w.Role) == 0 && len(w.Content) == 0 {
		return "item_reference"
	}
	return cmp.Or(w.Type.String(), "message")
}

func (r *reader) hoist(tools []conv.Tool, source conv.ToolSource) {
	for _, tool := range tools {
		tool.Source = source
		r.hoisted = append(r.hoisted, tool)
	}
}

func (w *item) callID() string {
	if w.CallID == nil {
		return w.ID.String()
	}
	return w.CallID.String()
}

func (w *item) asMessage(it *conv.Item) {
	it.Parts, it.Phase = w.Content, w.Phase.String()
	switch string(w.Role) {
	case "assistant":
		it.Kind = conv.AssistantItem
	case "developer", "system":
		it.Kind = conv.DeveloperItem
	default:
		it.Kind = conv.UserItem
	}
}

func (w *item) asAgentMessage(it *conv.Item) {
	it.Kind = conv.AgentItem
	if len(conv.Lines(w.Content)) > 0 || conv.HasMedia(w.Content) {
		heading := conv.Say("[Agent message from " + w.Author.String() + " to " + w.Recipient.String() + "]")
		it.Parts = append([]conv.Part{heading}, w.Content...)
	}
}

func (w *item) asReasoning(it *conv.Item) {
	it.Kind, it.State, it.Parts = conv.ReasoningItem, conv.ParseState(w.Encrypted), w.Content
	if len(it.Parts) == 0 {
		it.Parts = w.Summary
	}
	if it.State.Kind == conv.NudgeState {
		*it = conv.Item{Kind: conv.DeveloperItem, Parts: []conv.Part{{Text: it.State.Data}}, State: conv.State{Kind: conv.NudgeState}}
	}
}

func (w *item) asCall(it *conv.Item) {
	it.Kind = conv.CallItem
	it.Call = conv.Call{ID: w.callID(), ToolName: conv.ToolName{Namespace: w.Namespace.String(), Name: w.Name.String()}}
	it.Call.Arguments = w.Arguments
	if w.Arguments.Kind() == '"' {
		it.Call.Arguments = bytes.TrimSpace(w.Arguments.Unquote())
	}
	switch it.Type {
	case "custom_tool_call":
		var b rawjson.Builder
		it.Call.Shape, it.Call.Arguments = conv.CustomShape, b.Object("").Text("input", w.Input).End().Bytes()
	case "local_shell_call":
		it.Call.Name, it.Call.Arguments = "local_shell", w.Action
	case "tool_search_call":
		it.Call.Name, it.Call.Shape = conv.ToolSearchName, conv.ToolSearchShape
		if string(w.Execution) == "server" {
			w.asOther(it)
		}
	}
}

func (w *item) asSearchResult(it *conv.Item) {
	if string(w.Execution) == "server" {
		it.Kind = conv.ControlItem
		return
	}
	it.Kind, it.Call.ID, it.Loaded = conv.ResultItem, w.callID(), w.Tools
}

func (w *item) asCompaction(it *conv.Item) {
	it.Kind, it.State = conv.CompactionItem, conv.ParseState(w.Encrypted)
	if it.State.Kind == conv.SummaryState {
		*it = conv.UserSays(conv.Say("[Summary of the conversation so far. Continue from here.]"), conv.Part{Text: it.State.Data})
		it.State.Kind = conv.SummaryState
	}
}

func (w *item) asOther(it *conv.Item) {
	it.Kind, it.Parts = conv.OtherItem, []conv.Part{{Text: rawjson.Quote(readable(it.Raw))}}
	if it.Type == "image_generation_call" && len(w.Result) == 1 && isCiphertext(w.Result[0].Text) {
		it.Parts = append(it.Parts, conv.Part{Kind: conv.ImagePart, Text: dataURL("image/png", w.Result[0].Text)})
	}
}

// addSearches puts Patchbay's own searches back as the calls and results that
// the model saw, in place of the items that only showed them to the user.
func (r *reader) addSearches(state conv.State) {
	var searches []conv.Search
	if rawjson.Decode(state.JSON(), &searches) != nil {
		return
	}
	for range searches {
		if last := len(r.Items) - 1; last >= 0 && r.Items[last].Type == "web_search_call" {
			r.Items = r.Items[:last]
		}
	}
	for _, search := range searches {
		call := conv.Call{ID: search.CallID, Shape: conv.WebSearchShape, Arguments: search.Arguments}
		call.Name = conv.WebSearchName
		r.Items = append(r.Items, conv.Item{Kind: conv.CallItem, Call: call})
	}
	for _, search := range searches {
		r.Items = append(r.Items, conv.Item{Kind: conv.ResultItem, Call: conv.Call{ID: search.CallID}, Parts: []conv.Part{{Text: search.Result}}})
	}
}
