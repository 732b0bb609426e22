package proxy

import (
	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// tally counts the tokens that the client is told of. Attempts that failed are left
// out, since Codex takes the count for the length of its thread.
type tally struct {
	sum, last *record.Usage
}

func (t *tally) add(usage *record.Usage) { t.sum, t.last = record.Sum(t.sum, usage), usage }

// addTo gives an outcome its usage, and the length by which Codex decides when to compact.
func (t *tally) addTo(outcome conv.Outcome, x *exchange, primary *catalog.Model) conv.Outcome {
	outcome.Usage = t.sum
	if t.sum == nil {
		return outcome
	}
	if !x.caller.IsCodex {
		// Other clients could not tell an estimate from a count.
		if t.sum.Estimated {
			outcome.Usage = nil
		}
		return outcome
	}
	if t.sum.Estimated && !x.request.CompactEndpoint {
		outcome.Response = nil // The gateway's own final object lacks the counts.
	}
	length := t.last.Input + t.last.Output
	if t.sum.Input+t.sum.Output >= int64(primary.ContextWindow/2) {
		// The sum over several rounds would make Codex compact a thread that is not full.
		outcome.Occupied = length
	}
	// Codex knows only the window of the slug that it named. If a project or a role has
	// chosen another model, the thread's length is given as the same share of that window.
	believed := x.config.Catalog.Described(x.request.Model)
	if believed != nil && !x.request.Compact && primary.CompactsAt() > 0 && believed.CompactsAt() != primary.CompactsAt() {
		outcome.Occupied, outcome.Response = max(length*int64(believed.CompactsAt())/int64(primary.CompactsAt()), 1), nil
	}
	return outcome
}
