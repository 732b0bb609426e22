package conv

import (
	"crypto/rand"
	"slices"
	"strings"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// EventKind sorts the events of an answer.
type EventKind uint8

// The events. Decoders send CallFragment; toolmap turns fragments into CallStart,
// CallDelta and CallDone, for one call at a time.
const (
	TextDelta      EventKind = iota
	TextDone                 // optional; Name is the message's phase
	ReasoningDelta           // State is what the item carries unless StateDone says more
	StateDone                // ends the open reasoning item, or makes one, to carry State
	CallFragment             // Text is more of the arguments; Index tells calls apart
	CallStart
	CallDelta
	CallDone  // Text is a custom tool's whole input
	ItemStart // Item is an item that Patchbay does not stream, and Name its type
	ItemDone
	Relayed // Raw is a gateway's own event, Name its type and Index its sequence number
)

// NoIndex is the Index of an event that came without one.
const NoIndex = -1

// Event is one step of an answer. Its bytes are valid only during the call that gets it.
type Event struct {
	Kind  EventKind
	Text  rawjson.Text
	State State
	Call  Call
	Index int
	Whole bool // a fragment's Text replaces the arguments so far
	Name  string
	Item  rawjson.Value // of a Relayed event too, if it finishes an item
	Raw   rawjson.Value
}

// IsOutput tells a relayed event with content from one that only shows life.
func (e Event) IsOutput() bool {
	return strings.HasPrefix(e.Name, "response.") && !slices.Contains([]string{"response.created", "response.in_progress", "response.queued"}, e.Name)
}

// Sink takes events.
type Sink func(Event)

// Finish is why a model stopped.
type Finish string

// The finishes. Length and Filtered are spelled as incomplete_details spells them.
const (
	Stop Finish = "stop"
	// Ended is a stream that closed properly without giving a reason.
	Ended    Finish = "ended"
	Length   Finish = "max_output_tokens"
	Filtered Finish = "content_filter"
)

// Complete reports whether the model said all that it meant to.
func (f Finish) Complete() bool { return f == Stop || f == Ended }

// Outcome is how an answer ended.
type Outcome struct {
	Finish Finish // empty until the gateway says
	Usage  *record.Usage
	// Occupied, if set, stands as the total of tokens. Codex takes that for the length
	// of the thread and compacts by it; it counts what was spent from input and output.
	Occupied int64
	// MeantCall is set if the gateway said that the model stopped to call a tool.
	MeantCall bool
	// AskAgain has Codex go on with its turn.
	AskAgain bool
	// Response is the gateway's own final object, where that passes through.
	Response rawjson.Value
}

// Decoder turns one wire's answer into events.
type Decoder interface {
	// Decode takes the data of one event, or a whole JSON reply, and reports whether the answer is over.
	Decode(data []byte) (over bool, err error)
	// Outcome ends the answer. An empty Finish means that it was cut short.
	Outcome() Outcome
	// Finishing reports whether all that can still come is usage.
	Finishing() bool
}

// Noter records a repair or a drop.
type Noter func(kind record.NoteKind, format string, args ...any)

// NewID returns a random id with a prefix such as "msg".
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }
