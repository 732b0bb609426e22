package proxy

import (
	"context"
	"slices"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const (
	// shortWait is the longest Retry-After that Patchbay sits out itself.
	shortWait = 5 * time.Second
	coolDown  = time.Minute
	// longestCoolDown is also how long a spent quota is left alone.
	longestCoolDown = 10 * time.Minute
	// cacheLife is about how long gateways keep a prompt cached.
	cacheLife = 5 * time.Minute
)

// failOver asks the model and then, while there has been no output, the fallbacks
// that the user listed for it.
func (x *exchange) failOver(ctx context.Context, asked *catalog.Model) (conv.Outcome, *conv.Error) {
	var failures []*conv.Error
	start := x.out.Mark()
	for _, model := range x.candidates(asked) {
		if x.record.FallbackFor = ""; model.Slug != asked.Slug {
			x.record.FallbackFor = asked.Slug
			x.note(record.Route, "tried the fallback %s", model.Slug)
		}
		x.introduce(asked, model)
		outcome, failure := x.servePatiently(ctx, model)
		if failure == nil {
			x.server.memory.cooling.Delete(model.Gateway)
			x.settle(asked, model)
			return outcome, nil
		}
		if ctx.Err() != nil {
			return outcome, failure
		}
		x.server.memory.coolDown(model.Gateway, failure)
		// What is wrong with the request itself is for Codex to mend, not for another vendor.
		final := !failure.Passing() && (model.Slug == asked.Slug || failure.Fault == record.Overflow)
		if final || !x.out.Rewind(start) {
			return outcome, failure
		}
		failures = append(failures, failure)
	}
	return conv.Outcome{}, joinFailures(failures)
}

// joinFailures reports every cause, in a shape that lets Codex retry if any may pass.
func joinFailures(failures []*conv.Error) *conv.Error {
	joined := *failures[0]
	for _, failure := range failures[1:] {
		joined.Message += " " + failure.Message
		if joined.Fault != record.RateLimit && (failure.Fault == record.Outage || failure.Fault == record.RateLimit) {
			joined.Fault, joined.Status, joined.RetryAfter = failure.Fault, failure.Status, failure.RetryAfter
		}
	}
	return &joined
}

// candidates orders the models to try: the one with the thread's warm cache
// first, and those on a cooling gateway last.
func (x *exchange) candidates(asked *catalog.Model) []*catalog.Model {
	models := []*catalog.Model{asked}
	for _, slug := range asked.Fallback {
		model, _, err := x.config.Catalog.Resolve(slug)
		if err != nil {
			x.note(record.Route, "skipped a fallback: %v", err)
		} else if !slices.ContainsFunc(models, func(m *catalog.Model) bool { return m.Slug == model.Slug }) {
			models = append(models, model)
		}
	}
	home, _ := x.server.memory.threads.Get(x.thread())
	rank := func(model *catalog.Model) int {
		switch {
		case x.server.memory.isCooling(model.Gateway):
			return 2
		case home.asked == asked.Slug && home.serving == model.Slug && time.Since(home.at) < cacheLife:
			return 0
		}
		return 1
	}
	slices.SortStableFunc(models, func(a, b *catalog.Model) int { return rank(a) - rank(b) })
	return models
}

// servePatiently sits out one short Retry-After, unless the gateway has just failed another request.
func (x *exchange) servePatiently(ctx context.Context, model *catalog.Model) (conv.Outcome, *conv.Error) {
	start := x.out.Mark()
	outcome, failure := x.serve(ctx, model)
	if failure == nil || failure.RetryAfter <= 0 || failure.RetryAfter > shortWait || failure.Fault == record.Quota {
		return outcome, failure
	}
	if !failure.Passing() || x.server.memory.isCooling(model.Gateway) || !x.out.Rewind(start) {
		return outcome, failure
	}
	x.note(record.Retry, "waited %s, as the gateway asked", failure.RetryAfter)
	select {
	case <-time.After(failure.RetryAfter):
		return x.serve(ctx, model)
	case <-ctx.Done():
		return outcome, failure
	}
}

func (m *memory) coolDown(gateway string, failure *conv.Error) {
	if !failure.Passing() {
		return
	}
	pause := min(max(coolDown, failure.RetryAfter), longestCoolDown)
	if failure.Fault == record.Quota {
		pause = longestCoolDown
	}
	m.cooling.Store(gateway, time.Now().Add(pause))
}

func (m *memory) isCooling(gateway string) bool {
	until, found := m.cooling.Load(gateway)
	return found && time.Now().Before(until.(time.Time))
}
