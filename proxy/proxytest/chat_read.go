package proxytest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

type chat struct{}

type chatRequest struct {
	Model    string        `json:"model"`
	Stream   bool          `json:"stream"`
	Messages []chatMessage `json:"messages"`
	Tools    []struct {
		Type         string         `json:"type"`
		Function     declaredTool   `json:"function"`
		CacheControl jsontext.Value `json:"cache_control"`
	} `json:"tools"`
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
}

type chatMessage struct {
	Role             string           `json:"role"`
	Content          textOr[chatPart] `json:"content"`
	ToolCallID       string           `json:"tool_call_id"`
	ToolCalls        []chatCall       `json:"tool_calls"`
	ReasoningContent *string          `json:"reasoning_content"`
	Reasoning        string           `json:"reasoning"`
	ReasoningDetails []struct {
		Text      string `json:"text"`
		Signature string `json:"signature"`
		Data      string `json:"data"`
	} `json:"reasoning_details"`
}

type chatPart struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
	Thinking     []chatPart     `json:"thinking"`
	CacheControl jsontext.Value `json:"cache_control"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ExtraContent struct {
		Google struct {
			ThoughtSignature string `json:"thought_signature"`
		} `json:"google"`
	} `json:"extra_content"`
}

const signatureFiller = "skip_thought_signature_validator"

func (chat) read(r *Request) *Error {
	var body chatRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return unreadable(err)
	}
	r.Model, r.Stream, r.MaxTokens = body.Model, body.Stream, cmp.Or(body.MaxTokens, body.MaxCompletionTokens)
	r.Effort = cmp.Or(r.Field("reasoning_effort"), r.Field("reasoning.effort"))
	r.ToolChoice = cmp.Or(r.Field("tool_choice.function.name"), r.Field("tool_choice"))
	r.Format, r.Schema = r.Field("response_format.type"), jsontext.Value(r.Field("response_format.json_schema.schema"))
	for i, tool := range body.Tools {
		if tool.Type != "function" {
			return invalid(fmt.Sprintf("tools[%d].type", i), "Invalid value: '%s'. Supported values are: 'function'.", tool.Type)
		}
		r.Tools = append(r.Tools, tool.Function.view("function", ""))
		r.countMark(tool.CacheControl)
	}
	if len(body.Messages) == 0 {
		return invalid("messages", "Invalid 'messages': empty array. Expected an array with minimum length 1.")
	}
	for i, m := range body.Messages {
		if refusal := m.read(r, fmt.Sprintf("messages[%d]", i)); refusal != nil {
			return refusal
		}
	}
	leaked := NoFields("input", "instructions", "include", "text", "client_metadata", "max_output_tokens", "previous_response_id")
	return cmp.Or(leaked(r), checkTools(r), checkChatOptions(r), checkChatPairs(r))
}

func (m chatMessage) read(r *Request, param string) *Error {
	switch {
	case !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, m.Role):
		return invalid(param+".role", "Invalid value: '%s'. Supported values are: 'system', 'assistant', 'user', 'tool', and 'developer'.", m.Role)
	case m.Content.null() && len(m.ToolCalls) == 0:
		return invalid(param+".content", "Invalid value for 'content': expected a string, got null.")
	case m.Content.list != nil && len(m.Content.list) == 0, m.ToolCalls != nil && len(m.ToolCalls) == 0:
		return invalid(param, "Invalid '%s': empty array. Expected an array with minimum length 1.", param)
	}
	view := Message{Role: m.Role, Text: m.Content.string(), CallID: m.ToolCallID, Reasoning: m.Reasoning}
	if m.ReasoningContent != nil {
		view.Reasoning = *m.ReasoningContent
	}
	refusal := cmp.Or(m.readParts(r, &view, param), m.readDetails(r, &view), m.readCalls(r, &view, param))
	r.add(view)
	return refusal
}

func (m chatMessage) readParts(r *Request, view *Message, param string) *Error {
	for _, part := range m.Content.list {
		r.countMark(part.CacheControl)
		switch {
		case part.Type == "text":
			view.Text = join(view.Text, part.Text)
		case part.Type == "thinking" && r.gateway.Dialect.Reasoning == ThinkingParts:
			for _, thought := range part.Thinking {
				view.Reasoning += thought.Text
			}
		case part.Type != "image_url":
			return invalid(param+".content", "Invalid value: '%s'. Supported values are: 'text' and 'image_url'.", part.Type)
		case m.Role != "user":
			return invalid(param, "Invalid '%s'. Image URLs are only allowed for messages with role 'user', but this message with role '%s' contains an image URL.", param, m.Role)
		case !isImageURL(part.ImageURL.URL):
			return invalid(param+".content", "Invalid image URL: expected a base64 data URL with an image MIME type, or an http URL.")
		default:
			view.Images = append(view.Images, part.ImageURL.URL)
		}
	}
	return nil
}

func (m chatMessage) readDetails(r *Request, view *Message) *Error {
	var text string
	for _, detail := range m.ReasoningDetails {
		text += detail.Text
		view.Signature = cmp.Or(detail.Signature, detail.Data, view.Signature)
	}
	if m.ReasoningDetails != nil && view.Signature != r.Sign(text) {
		return invalid("", "Invalid `signature` in `reasoning_details`")
	}
	view.Reasoning = cmp.Or(view.Reasoning, text)
	return nil
}

func (m chatMessage) readCalls(r *Request, view *Message, message string) *Error {
	for i, call := range m.ToolCalls {
		param, signature := fmt.Sprintf("%s.tool_calls[%d]", message, i), call.ExtraContent.Google.ThoughtSignature
		_, signed := r.verifySignature(signature)
		switch {
		case call.Type != "function":
			return invalid(param+".type", "Missing required parameter: '%s.type'.", param)
		case call.ID == "" || len(call.ID) > 40:
			return invalid(param+".id", "Invalid '%s.id': expected a string with maximum length 40, but got a string with length %d instead.", param, len(call.ID))
		case !safeName(call.Function.Name) || len(call.Function.Name) > 64:
			return invalid(param+".function.name", "Invalid '%s.function.name': string does not match pattern '^[a-zA-Z0-9_-]{1,64}$'.", param)
		case !isObject(call.Function.Arguments):
			return invalid(param+".function.arguments", "Invalid '%s.function.arguments': expected a JSON object.", param)
		case signature != "" && signature != signatureFiller && !signed:
			return invalid("", "Corrupted thought signature.")
		}
		view.Calls = append(view.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, Signature: signature})
	}
	return nil
}

func checkChatOptions(r *Request) *Error {
	for _, name := range []string{"tool_choice", "parallel_tool_calls"} {
		if r.Fields[name] != nil && len(r.Tools) == 0 {
			return invalid(name, "Invalid value for '%s': '%[1]s' is only allowed when 'tools' are specified.", name)
		}
	}
	switch {
	case r.Fields["tools"] != nil && len(r.Tools) == 0:
		return invalid("tools", "Invalid 'tools': empty array. Expected an array with minimum length 1.")
	case r.Fields["stream_options"] != nil && !r.Stream:
		return invalid("stream_options", "The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	case r.Format == "json_schema" && (len(r.Schema) == 0 || !safeName(r.Field("response_format.json_schema.name"))):
		return invalid("response_format.json_schema", "Missing required parameter: 'response_format.json_schema' needs 'name' and 'schema'.")
	case r.Format == "json_object" && !r.Says("json") && !r.Says("JSON"):
		return invalid("messages", "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.")
	}
	return checkMarks(r)
}

func checkChatPairs(r *Request) *Error {
	if id, found := repeatedCallID(r); found {
		return invalid("messages", "Duplicate value for 'tool_call_id' of %s.", id)
	}
	switch unanswered, _, found := unpaired(r.Messages); {
	case unanswered != "":
		return invalid("messages", "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: %s", unanswered)
	case found:
		return invalid("messages", "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
	}
	return nil
}

// chatMessages returns the messages as they were sent, for rules that need more than the view.
func (r *Request) chatMessages() []chatMessage {
	if r.Wire != profile.Chat {
		return nil
	}
	return decode[[]chatMessage](r.Fields["messages"])
}
