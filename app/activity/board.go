// Package activity remembers the latest requests, and what they show about
// each gateway's health. It keeps them in memory only.
package activity

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"patchbay/proxy/record"
)

// Kept is how many finished requests a Board remembers.
const Kept = 500

// Health is how a gateway's latest telling request ended.
type Health struct {
	Fault record.Fault `json:"fault,omitzero"` // empty: it works
	Error string       `json:"error,omitzero"`
	At    time.Time    `json:"at"`
}

// Fallback is a model that serves in place of another. Both are slugs.
type Fallback struct {
	Serving string `json:"serving"`
	For     string `json:"for"`
}

// Summary is the state of all traffic.
type Summary struct {
	Streams  int               `json:"streams"`           // requests in progress
	Fallback *Fallback         `json:"fallback,omitzero"` // set while the latest turn went to one
	Health   map[string]Health `json:"health,omitempty"`  // by gateway; absent until one is used
}

type entry struct {
	record   record.Record
	revision uint64
}

// Board collects records. The zero value is ready, and safe for concurrent use.
type Board struct {
	mu       sync.Mutex
	revision uint64
	running  map[uint64]record.Record
	finished []entry // a ring, once it is full
	oldest   int
	health   map[string]Health
	fallback *Fallback
}

// Observe takes each state of a request.
func (b *Board) Observe(r record.Record) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == nil {
		b.running, b.health = map[uint64]record.Record{}, map[string]Health{}
	}
	b.revision++
	b.trackFallback(r)
	if r.State == record.Running {
		b.running[r.ID] = r
		return
	}
	delete(b.running, r.ID)
	b.trackHealth(r)
	if len(b.finished) < Kept {
		b.finished = append(b.finished, entry{r, b.revision})
		return
	}
	b.finished[b.oldest] = entry{r, b.revision}
	b.oldest = (b.oldest + 1) % Kept
}

func (b *Board) trackFallback(r record.Record) {
	served := r.State == record.Completed || r.FirstToken > 0 && r.State == record.Running
	switch {
	case served && r.FallbackFor != "":
		b.fallback = &Fallback{Serving: Model(r), For: r.FallbackFor}
	case served && r.Kind == record.Turn:
		b.fallback = nil
	}
}

// trackHealth ignores faults of one request, which say nothing about the next.
func (b *Board) trackHealth(r record.Record) {
	switch {
	case r.Gateway == "":
	case r.State == record.Completed || r.State == record.Incomplete:
		b.health[r.Gateway] = Health{At: r.Start.Add(r.Duration)}
	case slices.Contains([]record.Fault{record.BadKey, record.Quota, record.RateLimit, record.Outage}, r.Fault):
		b.health[r.Gateway] = Health{r.Fault, r.Error, r.Start.Add(r.Duration)}
	}
}

// Forget drops what is known of a gateway whose settings have changed.
func (b *Board) Forget(gateway string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.health, gateway)
}

// ForgetFallback is for when the user chooses another model.
func (b *Board) ForgetFallback() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fallback = nil
}

// Summary returns the present state.
func (b *Board) Summary() Summary {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Summary{len(b.running), b.fallback, maps.Clone(b.health)}
}

// Since returns the requests that are running or ended after a revision, oldest
// first, and the revision to ask from next time. Zero asks for all.
func (b *Board) Since(revision uint64) ([]record.Record, uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	records := slices.Collect(maps.Values(b.running))
	for _, e := range b.finished {
		if e.revision > revision {
			records = append(records, e.record)
		}
	}
	slices.SortFunc(records, byStart)
	return records, b.revision
}

func byStart(x, y record.Record) int {
	return cmp.Or(x.Start.Compare(y.Start), cmp.Compare(x.ID, y.ID))
}

// Merge brings the results of earlier calls to Since up to date with a later one.
func Merge(known, changed []record.Record) []record.Record {
	fresh := map[uint64]bool{}
	for _, r := range changed {
		fresh[r.ID] = true
	}
	// Whatever still runs is in every answer, so the rest has ended unseen.
	known = slices.DeleteFunc(known, func(r record.Record) bool { return fresh[r.ID] || r.State == record.Running })
	known = append(known[max(0, min(len(known), len(known)+len(changed)-Kept)):], changed...)
	slices.SortFunc(known, byStart)
	return known
}
