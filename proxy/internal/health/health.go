// Package health shares among requests what is known of failing models, so that
// many waiting requests cost a gateway no more attempts than one does.
package health

import (
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const (
	// The pause between attempts doubles from the first to the longest.
	firstPause   = 500 * time.Millisecond
	longestPause = 10 * time.Second
	// While a model rests, its fallbacks are asked first. A rest doubles like a pause.
	firstRest   = 10 * time.Second
	longestRest = time.Minute
	// quotaRest applies to a spent quota that names no time for its reset.
	quotaRest = 10 * time.Minute
	// trialTime is how long the other requests leave a failing model to the one that is trying it.
	trialTime = 10 * time.Second
	// forgetAfter keeps an old outage from lengthening the pauses of a new one.
	forgetAfter = 10 * time.Minute
)

// Trouble describes a model that has failed and not answered since.
type Trouble struct {
	Failure *conv.Error
	// Count is the number of failures in a row. Attempts that ran at the same time count once.
	Count int
	// RetryAt is the earliest time for another attempt, and NamedUntil the end of a wait that the gateway asked for.
	RetryAt, NamedUntil time.Time

	failedAt, restUntil time.Time
}

// Board is safe for concurrent use, and its zero value is ready. It goes by
// model, since gateways limit, overload and lose their models one at a time.
type Board struct {
	mu       sync.Mutex
	troubles map[string]Trouble // by slug
	answered map[string]bool    // by gateway
	changed  chan struct{}
}

func (b *Board) lock() {
	b.mu.Lock()
	if b.changed == nil {
		b.troubles, b.answered, b.changed = map[string]Trouble{}, map[string]bool{}, make(chan struct{})
	}
}

// Changed returns a channel that closes when a waiting request should look again.
func (b *Board) Changed() <-chan struct{} {
	b.lock()
	defer b.mu.Unlock()
	return b.changed
}

func (b *Board) wake() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// SettingsChanged wakes the waiting requests, and forgets the gateways whose address or key is new.
func (b *Board) SettingsChanged(editedGateways []string) {
	b.lock()
	defer b.mu.Unlock()
	for _, name := range editedGateways {
		delete(b.answered, name)
		maps.DeleteFunc(b.troubles, func(slug string, _ Trouble) bool { return strings.HasPrefix(slug, name+"/") })
	}
	b.wake()
}

// Worked notes that a model took an attempt that began at start.
func (b *Board) Worked(model *catalog.Model, start time.Time) {
	b.lock()
	defer b.mu.Unlock()
	b.answered[model.Gateway] = true
	for slug, trouble := range b.troubles {
		switch {
		case start.Before(trouble.failedAt):
			// An attempt that began before the failure says nothing about the time after it.
		case slug == model.Slug:
			delete(b.troubles, slug)
			b.wake()
		case strings.HasPrefix(slug, model.Gateway+"/") && trouble.Failure.Fault == record.Outage:
			// The gateway is back, so its other models may well be too.
			trouble.restUntil = trouble.NamedUntil
			b.troubles[slug] = trouble
		}
	}
}

// Failed notes an outage, a rate limit or a spent quota in an attempt that began at start.
func (b *Board) Failed(model *catalog.Model, start time.Time, failure *conv.Error) Trouble {
	b.lock()
	defer b.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(b.troubles, func(_ string, old Trouble) bool { return now.Sub(old.restUntil) > forgetAfter })
	b.answered[model.Gateway] = b.answered[model.Gateway] || !failure.Unanswered

	trouble := b.troubles[model.Slug]
	if !start.Before(trouble.failedAt) {
		trouble.Count++
	}
	trouble.Failure, trouble.failedAt = failure, now
	trouble.restUntil = now.Add(restAfter(failure, trouble.Count, now.Sub(start)))
	if failure.Fault == record.Quota {
		// The user may have paid at any moment, so a request that has no fallback asks at once.
		trouble.RetryAt, trouble.NamedUntil = now, now
	} else {
		trouble.NamedUntil = later(trouble.NamedUntil, now.Add(failure.RetryAfter))
		trouble.RetryAt = later(trouble.NamedUntil, now.Add(Pause(trouble.Count)))
	}
	b.troubles[model.Slug] = trouble
	b.wake()
	return trouble
}

// Pause returns the time to leave after so many failures in a row. It varies, so that computers do not try in step.
func Pause(failures int) time.Duration {
	pause := doubled(firstPause, failures, longestPause)
	return pause - rand.N(pause/4)
}

func restAfter(failure *conv.Error, count int, took time.Duration) time.Duration {
	if failure.Fault == record.Quota && failure.RetryAfter == 0 {
		return quotaRest
	}
	if failure.RetryAfter > 0 {
		return failure.RetryAfter
	}
	// A model that is slow to fail makes each new attempt costly, so it rests longer.
	return max(doubled(firstRest, count, longestRest), min(4*took, quotaRest))
}

func doubled(first time.Duration, count int, longest time.Duration) time.Duration {
	return min(first<<min(max(count-1, 0), 16), longest)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Admit reports whether a request may try a model now. Of the requests that wait
// for a failing model it admits one, and tells the others of the trouble.
func (b *Board) Admit(model *catalog.Model) (trouble Trouble, admitted bool) {
	b.lock()
	defer b.mu.Unlock()
	trouble, found := b.troubles[model.Slug]
	if !found || trouble.Failure.Fault == record.Quota {
		return Trouble{}, true
	}
	if time.Now().Before(trouble.RetryAt) {
		return trouble, false
	}
	trouble.RetryAt = time.Now().Add(trialTime)
	b.troubles[model.Slug] = trouble
	return Trouble{}, true
}

// Resting returns the slugs that should be tried last.
func (b *Board) Resting() map[string]bool {
	b.lock()
	defer b.mu.Unlock()
	resting := map[string]bool{}
	for slug, trouble := range b.troubles {
		resting[slug] = time.Now().Before(trouble.restUntil)
	}
	return resting
}

// HasAnswered reports whether a gateway has answered since it was last edited.
func (b *Board) HasAnswered(gateway string) bool {
	b.lock()
	defer b.mu.Unlock()
	return b.answered[gateway]
}
