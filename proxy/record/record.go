// Package record describes what happened to a request. A record never holds a
// prompt, an answer or a key.
package record

import (
	"cmp"
	"time"
)

// Record is one request, running or finished.
type Record struct {
	ID          uint64        `json:"id"`
	Start       time.Time     `json:"start"`
	Kind        Kind          `json:"kind"`
	Requested   string        `json:"requested"` // the slug that the client named
	Gateway     string        `json:"gateway,omitzero"`
	Model       string        `json:"model,omitzero"` // the gateway's own id
	Wire        string        `json:"wire,omitzero"`
	FallbackFor string        `json:"fallback_for,omitzero"` // slug of the model that this one stood in for
	State       State         `json:"state"`
	Fault       Fault         `json:"fault,omitzero"`
	Error       string        `json:"error,omitzero"`
	FirstToken  time.Duration `json:"first_token_ns,omitzero"`
	Duration    time.Duration `json:"duration_ns,omitzero"`
	Usage       *Usage        `json:"usage,omitzero"` // the sum over the attempts; nil if none used any tokens
	Notes       []Note        `json:"notes,omitzero"`
	Thread      string        `json:"thread,omitzero"`  // Codex's id
	Project     string        `json:"project,omitzero"` // its project's folder, or else the folder that the thread works in
	// ByProject is set if the project's rule chose the model.
	ByProject bool `json:"by_project,omitzero"`
	// Attempts lists what was sent, in order. Gateway, Model and Wire above repeat the latest one, which may still be running.
	Attempts []Attempt `json:"attempts,omitzero"`
	// CacheMiss is set if the gateway did not find the thread's previous prompt in its cache.
	CacheMiss *CacheMiss `json:"cache_miss,omitzero"`
	// Waiting is set while a running request waits for a fault to pass.
	Waiting *Wait `json:"waiting,omitzero"`
}

// Attempt is one request to one gateway. Usage, health and budgets are read from attempts.
type Attempt struct {
	Gateway    string        `json:"gateway"`
	Model      string        `json:"model"` // the gateway's own id
	Wire       string        `json:"wire"`
	URL        string        `json:"url,omitzero"` // without its query
	Start      time.Time     `json:"start"`
	FirstToken time.Duration `json:"first_token_ns,omitzero"` // counted from Start
	Duration   time.Duration `json:"duration_ns,omitzero"`
	Status     int           `json:"status,omitzero"`     // zero if no HTTP reply came
	RequestID  string        `json:"request_id,omitzero"` // the gateway's own
	State      State         `json:"state"`
	Fault      Fault         `json:"fault,omitzero"`
	Error      string        `json:"error,omitzero"`
	Usage      *Usage        `json:"usage,omitzero"`   // nil: the gateway took no tokens
	Cost       *float64      `json:"cost,omitzero"`    // US dollars at this model's prices; nil if they are unknown
	Limits     []Limit       `json:"limits,omitempty"` // those that a ChatGPT plan reported
}

// Wait says what a request is waiting for.
type Wait struct {
	Gateway string    `json:"gateway"`
	Fault   Fault     `json:"fault"`
	Until   time.Time `json:"until"` // of the next attempt
}

// Usage counts tokens. Input includes Cached and CacheWrite; Output includes Reasoning.
type Usage struct {
	Input      int64 `json:"input"`
	Cached     int64 `json:"cached"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
	Reasoning  int64 `json:"reasoning"`
	// These are set when the gateway gave no such count, so that a zero there means nothing.
	CacheUnknown     bool `json:"cache_unknown,omitzero"`
	ReasoningUnknown bool `json:"reasoning_unknown,omitzero"`
	// Estimated is set when the gateway gave no counts, so that Patchbay made them from the length of the text.
	Estimated bool `json:"estimated,omitzero"`
	// Billed is what the gateway says it charged, in US dollars. It is zero if the gateway did not say.
	Billed float64 `json:"billed,omitzero"`
}

// Sum returns the total of two counts, of which either may be nil. It changes neither.
func Sum(a, b *Usage) *Usage {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	total := *a
	total.Add(*b)
	return &total
}

// Add sums other into u. A sum is unknown only if each of its parts is.
func (u *Usage) Add(other Usage) {
	if *u == (Usage{}) {
		*u = other
		return
	}
	if other != (Usage{}) {
		u.CacheUnknown = u.CacheUnknown && other.CacheUnknown
		u.ReasoningUnknown = u.ReasoningUnknown && other.ReasoningUnknown
	}
	u.Estimated = u.Estimated || other.Estimated
	u.Billed += other.Billed
	u.Input += other.Input
	u.Cached += other.Cached
	u.CacheWrite += other.CacheWrite
	u.Output += other.Output
	u.Reasoning += other.Reasoning
}

// Kind is what a request was for.
type Kind string

// The kinds of request.
const (
	Turn       Kind = "turn"
	SubAgent   Kind = "sub-agent"
	Review     Kind = "review"
	Guardian   Kind = "guardian"
	Compaction Kind = "compaction"
	Title      Kind = "title"
	Background Kind = "background"
	Vision     Kind = "vision"
	Check      Kind = "check"
)

// State is how far a request got.
type State string

// The states of a request. All but Running are final.
const (
	Running    State = "running"
	Completed  State = "completed"
	Incomplete State = "incomplete"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Fault is why a request failed.
type Fault string

// The faults.
const (
	BadRequest  Fault = "bad_request" // Patchbay could not use the client's request
	Refused     Fault = "refused"     // the gateway will not take this request
	BadKey      Fault = "bad_key"
	Certificate Fault = "certificate" // the gateway's or the client's is not accepted, which waiting does not mend
	Quota       Fault = "quota"
	Overflow    Fault = "overflow"
	RateLimit   Fault = "rate_limit"
	Outage      Fault = "outage"
)

// Note is something that Patchbay did to a request, or met on the way.
type Note struct {
	Kind NoteKind `json:"kind"`
	Text string   `json:"text"`
}

// NoteKind sorts notes.
type NoteKind string

// The kinds of note.
const (
	Repair   NoteKind = "repair"
	Drop     NoteKind = "drop"
	Retry    NoteKind = "retry"
	Route    NoteKind = "route"
	Upstream NoteKind = "upstream_error"
)
