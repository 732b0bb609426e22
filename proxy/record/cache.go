package record

import "time"

// CacheMiss says why a gateway could not take from its cache the prompt that the
// thread had sent it before.
type CacheMiss struct {
	Part PromptPart `json:"part"`
	// Index counts from 1 among the Count tools, instructions or messages that the earlier prompt had.
	Index int `json:"index,omitzero"`
	Count int `json:"count,omitzero"`
	// Name is the earlier model's slug, or a tool's name.
	Name string        `json:"name,omitzero"`
	Idle time.Duration `json:"idle_ns"` // since the earlier prompt was sent
}

// PromptPart is where a prompt first differed from the one before it.
type PromptPart string

// The parts, in the order in which they are compared.
const (
	ModelChanged        PromptPart = "model"
	ToolsChanged        PromptPart = "tools"
	InstructionsChanged PromptPart = "instructions"
	HistoryChanged      PromptPart = "history"
	EffortChanged       PromptPart = "effort"
	// NothingChanged means that the cache had expired, or that the gateway has none.
	NothingChanged PromptPart = "nothing"
)
