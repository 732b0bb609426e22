package proxytest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type responses struct{}

type responsesRequest struct {
	Model           string            `json:"model"`
	Stream          bool              `json:"stream"`
	Instructions    string            `json:"instructions"`
	Input           textOr[inputItem] `json:"input"`
	Tools           []declaredTool    `json:"tools"`
	MaxOutputTokens int               `json:"max_output_tokens"`
}

type declaredTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"`
	Tools       []declaredTool `json:"tools"`
}

type inputItem struct {
	Type             string            `json:"type"`
	ID               string            `json:"id"`
	Role             string            `json:"role"`
	Content          textOr[inputPart] `json:"content"`
	Summary          []inputPart       `json:"summary"`
	EncryptedContent string            `json:"encrypted_content"`
	CallID           string            `json:"call_id"`
	Name             string            `json:"name"`
	Namespace        string            `json:"namespace"`
	Arguments        jsontext.Value    `json:"arguments"`
	Input            string            `json:"input"`
	Output           textOr[inputPart] `json:"output"`
	Tools            []declaredTool    `json:"tools"`
}

type inputPart struct {
	Type             string `json:"type"`
	Text             string `json:"text"`
	ImageURL         string `json:"image_url"`
	EncryptedContent string `json:"encrypted_content"`
}

func (t declaredTool) view(kind, namespace string) Tool {
	return Tool{Type: kind, Name: t.Name, Namespace: namespace, Description: t.Description, Parameters: t.Parameters, Strict: t.Strict}
}

func (responses) read(r *Request) *Error {
	var body responsesRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return unreadable(err)
	}
	r.Model, r.Stream, r.System, r.MaxTokens = body.Model, body.Stream, body.Instructions, body.MaxOutputTokens
	r.Effort, r.ToolChoice = r.Field("reasoning.effort"), cmp.Or(r.Field("tool_choice.name"), r.Field("tool_choice"))
	r.Format, r.Schema = r.Field("text.format.type"), jsontext.Value(r.Field("text.format.schema"))
	switch {
	case body.Input.text != nil:
		r.add(Message{Role: "user", Text: *body.Input.text})
	case len(body.Input.list) == 0:
		return invalid("input", "Missing required parameter: 'input'.")
	}
	refusal := declare(r, body.Tools, "")
	for i, item := range body.Input.list {
		refusal = cmp.Or(refusal, item.read(r, fmt.Sprintf("input[%d]", i)))
	}
	leaked := NoFields("messages", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort")
	return cmp.Or(refusal, leaked(r), checkTools(r), checkOutputs(r))
}

// declare adds tools to the view, with namespaces opened.
func declare(r *Request, tools []declaredTool, namespace string) *Error {
	for i, tool := range tools {
		if r.gateway.Dialect.HalfNative && slices.Contains([]string{"custom", "namespace", "tool_search"}, tool.Type) {
			return invalid(fmt.Sprintf("tools[%d].type", i), "Invalid value: '%s'. Supported values are: 'function' and 'web_search'.", tool.Type)
		}
		if tool.Type == "namespace" {
			_ = declare(r, tool.Tools, tool.Name) // Only half-native gateways refuse, and they stopped above.
			continue
		}
		if tool.Type != "function" {
			tool.Name = cmp.Or(tool.Name, tool.Type)
		}
		r.Tools = append(r.Tools, tool.view(tool.Type, namespace))
	}
	return nil
}

func (item inputItem) read(r *Request, param string) *Error {
	kind := cmp.Or(item.Type, "message")
	if refusal := item.check(r, kind, param); refusal != nil {
		return refusal
	}
	switch kind {
	case "message", "agent_message":
		return readContent(r, Message{Role: cmp.Or(item.Role, "user")}, item.Content, param)
	case "reasoning":
		return item.readReasoning(r, param)
	case "function_call", "custom_tool_call", "tool_search_call", "local_shell_call":
		m := r.assistant()
		m.Calls = append(m.Calls, Call{ID: item.CallID, Name: cmp.Or(item.Name, strings.TrimSuffix(kind, "_call")), Namespace: item.Namespace, Arguments: plain(item.Arguments), Input: item.Input})
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output":
		return readContent(r, Message{Role: "tool", CallID: item.CallID}, item.Output, param)
	case "tool_search_output":
		r.add(Message{Role: "tool", CallID: item.CallID})
		loaded := &Request{gateway: r.gateway}
		refusal := declare(loaded, item.Tools, "")
		r.Tools = append(r.Tools, slices.DeleteFunc(loaded.Tools, func(t Tool) bool { return r.Tool(t.Name).Name != "" })...)
		return refusal
	case "additional_tools":
		return declare(r, item.Tools, "")
	case "compaction":
		summary, ok := r.verifySignature(item.EncryptedContent)
		if !ok {
			return unverified()
		}
		r.add(Message{Role: "user", Text: summary})
	case "compaction_trigger":
		r.Compact = true
	case "web_search_call", "image_generation_call", "mcp_call", "mcp_list_tools":
	default:
		return invalid(param, "Invalid value: '%s' is not a supported input item type.", kind)
	}
	return nil
}

func (item inputItem) check(r *Request, kind, param string) *Error {
	half := r.gateway.Dialect.HalfNative
	prefix := map[string]string{"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc", "web_search_call": "ws"}[kind]
	switch {
	case half && !slices.Contains([]string{"message", "reasoning", "function_call", "function_call_output", "web_search_call"}, kind):
		return invalid(param, "Invalid value: '%s' is not a supported input item type.", kind)
	case half && item.Namespace != "":
		return invalid(param+".namespace", "Unknown parameter: '%s.namespace'.", param)
	case !half && item.ID != "" && (!strings.HasPrefix(item.ID, prefix) || len(item.ID) > 64):
		return invalid(param+".id", "Invalid '%s.id': '%s'. Expected an ID that begins with '%s'.", param, item.ID, prefix)
	case kind == "message" && !slices.Contains([]string{"system", "developer", "user", "assistant"}, item.Role):
		return invalid(param, "Invalid value: '%s'. Supported values are: 'assistant', 'system', 'developer', and 'user'.", item.Role)
	case kind != "function_call" && kind != "custom_tool_call":
	case item.CallID == "" || len(item.CallID) > 64:
		return invalid(param+".call_id", "Invalid '%s.call_id': expected a string with length 1 to 64.", param)
	case !safeName(item.Name):
		return invalid(param+".name", "Invalid '%s.name': string does not match pattern '^[a-zA-Z0-9_-]+$'.", param)
	case kind == "function_call" && (item.Arguments.Kind() != '"' || half && !isObject(plain(item.Arguments))):
		return invalid(param+".arguments", "Invalid '%s.arguments': expected a string that holds a JSON object.", param)
	}
	return nil
}

func readContent(r *Request, view Message, content textOr[inputPart], param string) *Error {
	if content.null() {
		return invalid(param, "Missing required parameter: '%s' has no content or output.", param)
	}
	view.Text = content.string()
	for _, part := range content.list {
		switch assistant := view.Role == "assistant"; {
		case part.Type == "output_text" && assistant, part.Type == "input_text" && !assistant:
			view.Text = join(view.Text, part.Text)
		case part.Type == "input_image" && !assistant && isImageURL(part.ImageURL):
			view.Images = append(view.Images, part.ImageURL)
		case part.Type == "encrypted_content" && !r.gateway.Dialect.HalfNative:
			view.Text = join(view.Text, part.EncryptedContent)
		default:
			return invalid(param+".content", "Invalid value: '%s' is not a supported content type for role '%s'.", part.Type, view.Role)
		}
	}
	if view.Role == "assistant" {
		m := r.assistant()
		m.Text = join(m.Text, view.Text)
	} else {
		r.add(view)
	}
	return nil
}

func (item inputItem) readReasoning(r *Request, param string) *Error {
	_, verified := r.verifySignature(item.EncryptedContent)
	switch {
	case item.Summary == nil:
		return invalid(param+".summary", "Missing required parameter: '%s.summary'.", param)
	case item.EncryptedContent != "" && !verified:
		return unverified()
	case r.gateway.Dialect.HalfNative:
	case len(item.Content.list) > 0:
		return invalid(param+".content", "Invalid '%s.content': array too long. Expected an array with maximum length 0.", param)
	case item.EncryptedContent == "":
		return &Error{Status: http.StatusNotFound, Param: "input", Message: "Item with id '" + item.ID + "' not found. Items are not persisted when `store` is set to false."}
	}
	m := r.assistant()
	m.Signature = item.EncryptedContent
	parts := item.Content.list
	if len(parts) == 0 {
		parts = item.Summary
	}
	for _, part := range parts {
		m.Reasoning += part.Text
	}
	return nil
}

func unverified() *Error {
	return &Error{Code: "invalid_encrypted_content", Message: "The encrypted content could not be verified."}
}

// assistant returns the assistant message that the next item belongs to.
func (r *Request) assistant() *Message {
	if r.LastMessage().Role != "assistant" {
		r.add(Message{Role: "assistant"})
	}
	return &r.Messages[len(r.Messages)-1]
}

// checkOutputs pairs calls with outputs. A half-native server renders them with
// a chat template, so there they must also be adjacent.
func checkOutputs(r *Request) *Error {
	if r.gateway.Dialect.HalfNative {
		return checkChatPairs(r)
	}
	answered := map[string]bool{}
	for _, m := range r.Messages {
		for _, call := range m.Calls {
			answered[call.ID] = false
		}
		if m.Role != "tool" {
			continue
		}
		if _, called := answered[m.CallID]; !called {
			return invalid("input", "No tool call found for function call output with call_id %s.", m.CallID)
		}
		answered[m.CallID] = true
	}
	for _, call := range r.Calls() {
		if !answered[call.ID] {
			return invalid("input", "No tool output found for function call %s.", call.ID)
		}
	}
	return nil
}
