package profile

import "time"

// WireFlag is the Lesson flag that remembers which wire a URL serves, and
// CompactFlag whether it serves /responses/compact. Neither is in Profile.
const (
	WireFlag    = "wire"
	CompactFlag = "compact"
)

// Lesson is a flag learned from a gateway's refusal. For a list flag, Value is
// one more member of the list.
type Lesson struct {
	Gateway string    `json:"gateway"`
	URL     string    `json:"url"`
	Model   string    `json:"model,omitzero"` // empty: every model at URL
	Flag    string    `json:"flag"`
	Value   string    `json:"value"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
}
