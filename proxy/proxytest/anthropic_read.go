package proxytest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type anthropic struct{}

type anthropicRequest struct {
	Model     string                 `json:"model"`
	Stream    bool                   `json:"stream"`
	MaxTokens int                    `json:"max_tokens"`
	System    textOr[anthropicBlock] `json:"system"`
	Messages  []anthropicMessage     `json:"messages"`
	Tools     []anthropicTool        `json:"tools"`
	Thinking  struct {
		BudgetTokens int `json:"budget_tokens"`
	} `json:"thinking"`
}

type anthropicMessage struct {
	Role    string                 `json:"role"`
	Content textOr[anthropicBlock] `json:"content"`
}

type anthropicTool struct {
	Type         string         `json:"type"`
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	InputSchema  jsontext.Value `json:"input_schema"`
	Strict       bool           `json:"strict"`
	CacheControl jsontext.Value `json:"cache_control"`
}

type anthropicBlock struct {
	Type      string                 `json:"type"`
	Text      string                 `json:"text"`
	Thinking  string                 `json:"thinking"`
	Signature string                 `json:"signature"`
	Data      string                 `json:"data"`
	ID        string                 `json:"id"`
	Name      string                 `json:"name"`
	Input     jsontext.Value         `json:"input"`
	ToolUseID string                 `json:"tool_use_id"`
	Content   textOr[anthropicBlock] `json:"content"`
	Source    struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
		URL       string `json:"url"`
	} `json:"source"`
	CacheControl jsontext.Value `json:"cache_control"`
}

const anthropicFields = `model messages max_tokens system stream tools tool_choice thinking output_config
	temperature top_p top_k stop_sequences metadata service_tier cache_control`

func (anthropic) read(r *Request) *Error {
	var body anthropicRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return unreadable(err)
	}
	r.Model, r.Stream, r.MaxTokens, r.Effort = cmp.Or(r.Model, body.Model), body.Stream, body.MaxTokens, r.Field("output_config.effort")
	r.ToolChoice = cmp.Or(r.Field("tool_choice.name"), strings.Replace(r.Field("tool_choice.type"), "any", "required", 1))
	r.Format, r.Schema = r.Field("output_config.format.type"), jsontext.Value(r.Field("output_config.format.schema"))
	r.countMark(r.Fields["cache_control"])

	system := Message{Role: "system", Text: body.System.string()}
	refusal := readBlocks(r, &system, body.System.list, "system")
	r.System = system.Text
	for i, tool := range body.Tools {
		refusal = cmp.Or(refusal, tool.read(r, i))
	}
	for i, m := range body.Messages {
		refusal = cmp.Or(refusal, m.read(r, fmt.Sprintf("messages.%d", i)))
	}
	return cmp.Or(refusal, checkAnthropicOptions(r), checkTools(r), checkAnthropicTurns(r), checkMarks(r), checkThinking(r, body.Thinking.BudgetTokens))
}

func (t anthropicTool) read(r *Request, i int) *Error {
	r.countMark(t.CacheControl)
	if strings.HasPrefix(t.Type, "web_search_") {
		r.Tools = append(r.Tools, Tool{Type: "web_search", Name: t.Name})
		return nil
	}
	r.Tools = append(r.Tools, Tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.InputSchema, Strict: t.Strict})
	switch {
	case t.Type != "" && t.Type != "custom":
		return invalid("", "tools.%d: Input tag '%s' found using 'type' does not match any of the expected tags", i, t.Type)
	case t.InputSchema == nil:
		return invalid("", "tools.%d.custom.input_schema: Field required", i)
	case decode[keywords](t.InputSchema).has("oneOf", "anyOf", "allOf"):
		return invalid("", "tools.%d.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", i)
	}
	return nil
}

func (m anthropicMessage) read(r *Request, path string) *Error {
	if m.Role != "user" && m.Role != "assistant" {
		return invalid("", `%s: Unexpected role %q. Allowed roles are "user" or "assistant"`, path, m.Role)
	}
	if strings.TrimSpace(m.Content.string()) == "" && len(m.Content.list) == 0 {
		return invalid("", "%s: all messages must have non-empty content", path)
	}
	blocks := m.Content.list
	for ; m.Role == "user" && len(blocks) > 0 && blocks[0].Type == "tool_result"; blocks = blocks[1:] {
		result := Message{Role: "tool", CallID: blocks[0].ToolUseID, Text: blocks[0].Content.string()}
		r.countMark(blocks[0].CacheControl)
		if refusal := readBlocks(r, &result, blocks[0].Content.list, path+".content.tool_result"); refusal != nil {
			return refusal
		}
		r.add(result)
	}
	if m.Content.text == nil && len(blocks) == 0 {
		return nil
	}
	view := Message{Role: m.Role, Text: m.Content.string()}
	refusal := readBlocks(r, &view, blocks, path+".content")
	r.add(view)
	return refusal
}

func readBlocks(r *Request, view *Message, blocks []anthropicBlock, path string) *Error {
	for i, block := range blocks {
		r.countMark(block.CacheControl)
		if problem := block.read(r, view); problem != "" {
			return invalid("", "%s.%d: %s", path, i, problem)
		}
	}
	return nil
}

func (b anthropicBlock) read(r *Request, view *Message) (problem string) {
	assistant := view.Role == "assistant"
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return "text content blocks must contain non-whitespace text"
	case b.Type == "text" && len(view.Calls) > 0:
		return "`tool_use` ids were found without `tool_result` blocks immediately after: text follows `tool_use`"
	case b.Type == "text":
		view.Text = join(view.Text, b.Text)
	case b.Type == "image" && !assistant && view.Role != "system":
		return b.readImage(view)
	case (b.Type == "thinking" || b.Type == "redacted_thinking") && assistant:
		return b.readThinking(r, view)
	case b.Type != "tool_use" || !assistant:
		return fmt.Sprintf("a `%s` block is not allowed here", b.Type)
	case !safeName(b.ID):
		return "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
	case !safeName(b.Name) || len(b.Name) > 64:
		return "tool_use.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'"
	case b.Input.Kind() != '{':
		return "tool_use.input: Input should be a valid dictionary"
	default:
		view.Calls = append(view.Calls, Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
	}
	return ""
}

func (b anthropicBlock) readImage(view *Message) (problem string) {
	switch source := b.Source; {
	case source.Type == "url" && strings.HasPrefix(source.URL, "http"):
		view.Images = append(view.Images, source.URL)
	case source.Type != "base64" || source.Data == "" || strings.HasPrefix(source.Data, "data:"):
		return "image.source.base64: invalid base64 data"
	case !slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, source.MediaType):
		return "image.source.base64.media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"
	default:
		view.Images = append(view.Images, "data:"+source.MediaType+";base64,"+source.Data)
	}
	return ""
}

func (b anthropicBlock) readThinking(r *Request, view *Message) (problem string) {
	switch {
	case view.Signature == "" && (view.Text != "" || len(view.Calls) > 0):
		return "If an assistant message contains any thinking blocks, the first block must be `thinking` or `redacted_thinking`."
	case b.CacheControl != nil:
		return "thinking.cache_control: Extra inputs are not permitted"
	case b.Type == "thinking" && b.Signature != r.Sign(b.Thinking):
		return "Invalid `signature` in `thinking` block"
	case b.Type == "redacted_thinking" && b.Data != r.Sign(redactedThought):
		return "Invalid `data` in `redacted_thinking` block"
	}
	view.Reasoning += b.Thinking
	view.Signature = cmp.Or(b.Signature, view.Signature, b.Data)
	return ""
}

func checkAnthropicOptions(r *Request) *Error {
	unknown := firstUnknown(r.Fields, anthropicFields)
	unsupported := func(k keywords) bool {
		open := plain(k["type"]) == "object" && plain(k["additionalProperties"]) != "false"
		return open || k.has("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems")
	}
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return invalid("", "anthropic-version: header is required")
	case unknown != "":
		return invalid("", "%s: Extra inputs are not permitted", unknown)
	case r.MaxTokens < 1:
		return invalid("", "max_tokens: Field required")
	case r.Fields["tool_choice"] != nil && r.ToolChoice == "":
		return invalid("", "tool_choice: Input should be a valid dictionary")
	case r.ToolChoice != "" && len(r.Tools) == 0:
		return invalid("", "tool_choice may only be specified while providing tools")
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, r.Effort):
		return invalid("", "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'")
	case r.Format != "" && r.Format != "json_schema":
		return invalid("", "output_config.format.type: Input should be 'json_schema'")
	case anySchema(r.Schema, unsupported):
		return invalid("", "output_config.format.schema: objects need 'additionalProperties' set to false, and bounds are not supported")
	}
	return nil
}

func checkAnthropicTurns(r *Request) *Error {
	_, repeated := repeatedCallID(r)
	switch unanswered, orphan, found := unpaired(r.Messages); {
	case len(r.Messages) == 0 || r.Messages[0].Role == "assistant":
		return invalid("", `messages: first message must use the "user" role`)
	case repeated:
		return invalid("", "messages: `tool_use` ids must be unique")
	case unanswered != "":
		return invalid("", "messages: `tool_use` ids were found without `tool_result` blocks immediately after: %s.", unanswered)
	case found:
		return invalid("", "messages: unexpected `tool_use_id` found in `tool_result` blocks: %s.", orphan)
	case r.LastMessage().Role == "assistant":
		return invalid("", "This model does not support assistant message prefill. The conversation must end with a user message.")
	case len(r.Calls()) > 0 && len(r.Tools) == 0:
		return invalid("", "Requests which include `tool_use` or `tool_result` blocks must define `tools`.")
	}
	return nil
}

func checkThinking(r *Request, budget int) *Error {
	switch temperature := r.Field("temperature"); {
	case r.Field("thinking.type") != "enabled":
	case budget < 1024:
		return invalid("", "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
	case budget >= r.MaxTokens:
		return invalid("", "`max_tokens` must be greater than `thinking.budget_tokens`.")
	case r.forcesTool():
		return invalid("", "Thinking may not be enabled when tool_choice forces tool use.")
	case temperature != "" && temperature != "1":
		return invalid("", "`temperature` may only be set to 1 when thinking is enabled.")
	case r.LastMessage().Role == "tool" && r.currentTurn()[0].Signature == "":
		return invalid("", "Expected `thinking` or `redacted_thinking`, but found `tool_use`. When `thinking` is enabled, a final `assistant` message must start with a thinking block.")
	}
	return nil
}

func (r *Request) forcesTool() bool {
	return !slices.Contains([]string{"", "auto", "none"}, r.ToolChoice)
}

// currentTurn returns the messages since the user last spoke.
func (r *Request) currentTurn() []Message {
	start := len(r.Messages)
	for start > 0 && r.Messages[start-1].Role != "user" {
		start--
	}
	return r.Messages[start:]
}

func (r *Request) countMark(mark jsontext.Value) {
	if mark != nil {
		r.CacheMarks++
	}
}

func checkMarks(r *Request) *Error {
	if r.CacheMarks > 4 {
		return invalid("", "A maximum of 4 blocks with cache_control may be provided. Found %d.", r.CacheMarks)
	}
	return nil
}
