package proxytest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// Request is what a gateway received, read the same way on every wire.
type Request struct {
	Wire    profile.Wire
	Path    string
	Header  http.Header
	Body    []byte
	Fields  map[string]jsontext.Value // the body's top level
	Done    <-chan struct{}           // closed once the client has hung up, or the reply is over
	Refusal *Error                    // nil if the request reached the script

	Model      string
	Stream     bool
	Compact    bool   // a native compaction request; the reply's Text becomes the compaction item
	System     string // instructions, and leading system and developer messages
	Messages   []Message
	Tools      []Tool
	ToolChoice string // "", "auto", "none", "required", or a tool's name
	Format     string // "", "json_object" or "json_schema"
	Schema     jsontext.Value
	MaxTokens  int
	Effort     string
	CacheMarks int

	gateway *Gateway
}

// Message is one message. An assistant's reasoning, text and calls are one
// message, and each tool result is another.
type Message struct {
	Role      string // "user", "assistant", "tool", or a late "system" or "developer"
	Text      string
	Images    []string // URLs; inline images as data URLs
	Reasoning string
	Signature string // or encrypted reasoning; the gateway has verified it
	Calls     []Call
	CallID    string // of a tool result
}

// Tool is a declared tool.
type Tool struct {
	Type        string // "function", or on a full Responses gateway "custom", "tool_search", "web_search"...
	Name        string
	Namespace   string
	Description string
	Parameters  jsontext.Value
	Strict      bool
}

// Tool finds a tool by its name, else by the end of its name, else by the start
// of its description. With no match it returns the zero Tool.
func (r *Request) Tool(hint string) Tool {
	for _, matches := range []func(Tool) bool{
		func(t Tool) bool { return t.Name == hint },
		func(t Tool) bool { return strings.HasSuffix(t.Name, "__"+hint) },
		func(t Tool) bool { return strings.Contains(hint, " ") && strings.HasPrefix(t.Description, hint) },
	} {
		if i := slices.IndexFunc(r.Tools, matches); i >= 0 {
			return r.Tools[i]
		}
	}
	return Tool{}
}

// Results returns the text of each tool result, in order.
func (r *Request) Results() []string {
	var results []string
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}

// Calls returns the calls in the history, in order.
func (r *Request) Calls() []Call {
	var calls []Call
	for _, m := range r.Messages {
		calls = append(calls, m.Calls...)
	}
	return calls
}

// Images returns every image in the request, in order.
func (r *Request) Images() []string {
	var images []string
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

// LastMessage returns the final message, or an empty one.
func (r *Request) LastMessage() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Says reports whether the system prompt or the text of any message holds text.
func (r *Request) Says(text string) bool {
	return strings.Contains(r.System, text) ||
		slices.ContainsFunc(r.Messages, func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Field returns the value at a dotted path of the body, such as "thinking.type":
// a string without its quotes, anything else as JSON, and "" if it is absent.
func (r *Request) Field(path string) string {
	first, rest, _ := strings.Cut(path, ".")
	value := r.Fields[first]
	for name := range strings.FieldsFuncSeq(rest, func(c rune) bool { return c == '.' }) {
		value = decode[map[string]jsontext.Value](value)[name]
	}
	return plain(value)
}

// Tokens estimates the size of the prompt, at four bytes a token.
func (r *Request) Tokens() int {
	size := len(r.System)
	for _, m := range r.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Arguments) + len(call.Input)
		}
	}
	for _, tool := range r.Tools {
		size += len(tool.Description) + len(tool.Parameters)
	}
	return 1 + size/4
}

// add appends m to the view.
func (r *Request) add(m Message) {
	if len(r.Messages) == 0 && (m.Role == "system" || m.Role == "developer") {
		r.System = join(r.System, m.Text)
		return
	}
	r.Messages = append(r.Messages, m)
}

func (t Tool) soleParameter() string {
	for name := range decode[schema](t.Parameters).Properties {
		return name
	}
	return "input"
}

func join(before, after string) string {
	if before == "" || after == "" {
		return before + after
	}
	return before + "\n" + after
}

// decode returns as much of value as fits T.
func decode[T any](value jsontext.Value) (decoded T) {
	_ = json.Unmarshal(value, &decoded)
	return decoded
}

func plain(value jsontext.Value) string {
	if value.Kind() == '"' {
		return decode[string](value)
	}
	return string(value)
}

// textOr is a field that holds a string or a list.
type textOr[T any] struct {
	text *string
	list []T
}

func (c *textOr[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		return json.UnmarshalDecode(d, &c.text)
	}
	return json.UnmarshalDecode(d, &c.list)
}

func (c textOr[T]) null() bool { return c.text == nil && c.list == nil }

func (c textOr[T]) string() string {
	if c.text == nil {
		return ""
	}
	return *c.text
}
