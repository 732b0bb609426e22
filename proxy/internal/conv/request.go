// Package conv is the hub between Codex and the wires: the request, its mended
// history, the events of an answer, and errors.
package conv

import "patchbay/proxy/internal/rawjson"

// Request is what the client asked for, whichever gateway will serve it.
type Request struct {
	Model        string
	Stream       bool
	Instructions rawjson.Text
	Items        []Item
	Tools        []Tool // declared, then hoisted and loaded from the history
	ToolChoice   ToolChoice
	Format       Format
	Effort       string
	Verbosity    string
	MaxOutput    int
	CacheKey     string
	// Continues is set when the history is stored at the gateway.
	Continues bool
	// Compact is set when the answer should be a summary of the history.
	Compact bool
	// CompactEndpoint is set when that was asked of /responses/compact.
	CompactEndpoint bool
	// Fields holds the top-level members as sent, but for model, instructions, input and tools.
	Fields rawjson.Object
}

// ToolChoice says whether, and which, tools must be called.
type ToolChoice struct {
	Mode    string // auto, none, required, or empty if the client did not say
	Named   *ToolName
	Allowed []ToolName
}

// Forced reports whether the model must call a tool.
func (c ToolChoice) Forced() bool { return c.Mode == "required" }

// ToolName is a tool as Codex names it.
type ToolName struct{ Namespace, Name string }

// Format is the structure that an answer must have.
type Format struct {
	Type        string        `json:"type,omitzero"` // json_schema, json_object or empty
	Name        string        `json:"name,omitzero"`
	Description string        `json:"description,omitzero"`
	Schema      rawjson.Value `json:"schema,omitzero"`
	Strict      *bool         `json:"strict,omitzero"`
}

// Tool is a declaration as the client sent it.
type Tool struct {
	Type        string
	Name        string
	Description rawjson.Text
	Parameters  rawjson.Value
	Strict      rawjson.Value
	Syntax      rawjson.Text // of a custom tool's grammar
	Grammar     rawjson.Text
	Members     []Tool // of a namespace
	Source      ToolSource
	Raw         rawjson.Value
}

// ToolSource is where in a request a tool was declared.
type ToolSource uint8

// The sources of a tool.
const (
	Declared ToolSource = iota // in tools
	Hoisted                    // in an additional_tools item
	Loaded                     // by a tool search
)

// ItemKind sorts history items.
type ItemKind uint8

// The kinds of history item.
const (
	UserItem ItemKind = iota
	DeveloperItem
	AgentItem // a message between agents
	AssistantItem
	ReasoningItem
	CallItem
	ResultItem
	CompactionItem // encrypted by a provider
	ControlItem    // meant for the gateway, not the model
	OtherItem      // any other type; Parts holds its readable text
)

// Item is one entry of the history.
type Item struct {
	Kind   ItemKind
	Type   string // the client's name for the kind
	ID     string
	Parts  []Part
	Call   Call  // of a call; of a result, only the ID
	State  State // of reasoning and compaction
	Phase  string
	Loaded []Tool // what a tool search found
	// DropID and NewCallID say how Raw must change before it is passed on.
	DropID, NewCallID bool
	// ClientCallID is a call's id before mending, by which its signature is labelled.
	ClientCallID string
	// Raw is the item as sent. It is nil once the item must be written anew.
	Raw rawjson.Value
}

// Shape is the kind of item that a call is on Codex's side.
type Shape uint8

// The shapes of a call.
const (
	FunctionShape Shape = iota
	CustomShape
	ToolSearchShape
	WebSearchShape // run by Patchbay
)

// The functions that stand for Codex's nameless tools.
const (
	ToolSearchName = "tool_search"
	WebSearchName  = "web_search"
)

// Call is a call of a tool.
type Call struct {
	ID string
	ToolName
	Shape Shape
	// Arguments is JSON, except in the history of a model that got it wrong.
	Arguments rawjson.Value
	// Extra is a provider's signature for this call.
	Extra rawjson.Value
	// Plaintext tells Codex that arguments marked as encrypted are not.
	Plaintext bool
}

// PartKind sorts content.
type PartKind uint8

// The kinds of content.
const (
	TextPart PartKind = iota
	ImagePart
	FilePart
	AudioPart
)

// Part is a piece of content. For media, Text is a URL, often a data URL.
type Part struct {
	Kind   PartKind
	Text   rawjson.Text
	Detail string // an image's detail, or a file's name
}
