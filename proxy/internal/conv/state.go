package conv

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"

	"patchbay/proxy/internal/rawjson"
)

// statePrefix names the format and its version. Threads keep states for ever.
const statePrefix = "patchbay1:"

// StateKind says what a State holds.
type StateKind string

// The kinds of state. Readable reasoning is not repeated in Data, since it is the item's summary.
const (
	// Unmarked is a provider's own encrypted content, which passed through untouched.
	Unmarked StateKind = ""
	// FullState is such content in Data, marked because two gateways could each take it for their own.
	FullState StateKind = "full"

	ReasoningContentState StateKind = "reasoning_content"
	ReasoningFieldState   StateKind = "reasoning"
	ThinkingPartsState    StateKind = "thinking_parts"
	TagState              StateKind = "tag"     // Label is the tag's name
	DetailsState          StateKind = "details" // Data is the reasoning_details array, Label the kind that its text also came as
	ExtraState            StateKind = "extra"   // Label is a call's id, Data its extra_content

	ThinkingState StateKind = "thinking" // Data is the signature
	RedactedState StateKind = "redacted"

	NativeSummaryState StateKind = "native_summary" // Label is the item's id, Data its encrypted content
	NativeTextState    StateKind = "native_text"

	SearchState  StateKind = "search"  // Data is the searches that Patchbay ran
	NudgeState   StateKind = "nudge"   // Label is why a model was asked again, Data what it was told
	SummaryState StateKind = "summary" // Data is a compaction's text
)

// State is what rides in an item's encrypted_content, so that Patchbay itself
// need keep nothing between requests.
type State struct {
	Origin string // the model that made it
	Kind   StateKind
	Label  string
	Data   rawjson.Text
}

// Origin identifies a model at a gateway without naming either.
func Origin(gatewayURL, modelID string) string {
	sum := sha256.Sum256([]byte(gatewayURL + "\n" + modelID))
	return hex.EncodeToString(sum[:6])
}

// Encode returns the state as encrypted_content.
func (s State) Encode() rawjson.Text {
	header := statePrefix + s.Origin + ":" + string(s.Kind) + ":" + url.QueryEscape(s.Label) + ":"
	return slices.Concat(rawjson.Text(header), s.Data)
}

// ParseState reads encrypted_content.
func ParseState(content rawjson.Text) State {
	rest, ours := bytes.CutPrefix(content, []byte(statePrefix))
	if !ours {
		return State{Data: content}
	}
	fields := bytes.SplitN(rest, []byte(":"), 4)
	if len(fields) < 4 || len(fields[1]) == 0 {
		return State{Kind: "damaged"}
	}
	label, _ := url.QueryUnescape(string(fields[2]))
	return State{Origin: string(fields[0]), Kind: StateKind(fields[1]), Label: label, Data: fields[3]}
}

// JSON returns Data for the kinds that hold JSON, or nothing if it is damaged.
func (s State) JSON() rawjson.Value {
	if value := rawjson.Value(s.Data.AppendPlain(nil)); value.Valid() {
		return value
	}
	return nil
}

// Search is a web search that Patchbay ran for a model, as kept in a SearchState.
type Search struct {
	CallID    string        `json:"call_id"`
	Arguments rawjson.Value `json:"arguments"`
	Result    rawjson.Text  `json:"result"`
}

// Standalone reports whether the state needs an item of its own, with no summary.
func (s State) Standalone() bool {
	return s.Kind == ExtraState || s.Kind == SearchState || s.Kind == NudgeState || s.Kind == RedactedState
}
