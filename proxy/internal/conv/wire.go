package conv

import (
	"context"
	"net/http"
)

// Wire holds all that differs between the protocols that gateways speak. Each wire's package fills one in.
type Wire struct {
	// Path returns the endpoint, below the gateway's base URL.
	Path func(*Prompt) string
	// Encode returns the body of a request, in pieces.
	Encode func(*Prompt) [][]byte
	// Header returns the headers that a request needs. It is nil if there are none.
	Header     func(*Prompt) http.Header
	NewDecoder func(*Prompt, Sink) Decoder
	// RefusesFormat reports whether this request cannot ask for JSON with a field. It is nil if every request can.
	RefusesFormat func(*Prompt) bool

	// KeepsConversations is set if a request may continue one that the gateway has stored.
	KeepsConversations bool
	// HasHostedTools is set if the gateway may run tools itself, such as web search.
	HasHostedTools bool
	// HasAgentMessages is set if there is an item for messages between agents.
	HasAgentMessages bool
	// HasJSONMode is set if there is a field that asks for JSON without a schema.
	HasJSONMode bool
	// TakesPlainReasoning is set if reasoning text may return without a signature or an id.
	TakesPlainReasoning bool
	// NeedsUsedToolsDeclared is set if a history with calls is refused unless the request declares tools.
	NeedsUsedToolsDeclared bool
	// NeedsSafeCallIDs is set if call ids may hold only letters, digits, _ and -.
	NeedsSafeCallIDs bool
	// ReviewerNote is added to the system prompt when the model reviews an action for approval.
	ReviewerNote string
}

// Ask puts a request to a model on Patchbay's own behalf, and returns the items of its answer.
type Ask func(context.Context, *Request) ([]Item, *Error)
