// Package failover follows one request through its failures: which model to try
// next, how long to wait first, and when to give up.
package failover

import (
	"fmt"
	"slices"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/health"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/record"
)

const (
	// shortWait is the longest named wait that is better than moving a thread away from its prompt cache.
	shortWait = 5 * time.Second
	// reviewLimit leaves a third of Codex's deadline of 90 seconds for the review itself.
	reviewLimit = time.Minute
	// A model gets as many chances at a usable answer as Codex itself would give it, or fewer if it has a fallback.
	mostBadAnswers             = 6
	mostBadAnswersWithFallback = 2
)

// Queue belongs to one request.
type Queue struct {
	health *health.Board
	// patience is how long the request may wait in all. With none, each model is tried once.
	patience time.Duration
	// deadline is zero until the first wait, so that a long attempt uses up no patience.
	deadline time.Time

	order      []string // the slugs in failures, as they first failed
	failures   map[string]*conv.Error
	ruledOut   map[string]bool
	badAnswers map[string]int
	waitedOnce bool
}

// NewQueue returns the queue for a request. Only the requests that a task of Codex depends on are held.
func NewQueue(board *health.Board, caller route.Caller, waitLimit time.Duration) *Queue {
	q := &Queue{health: board, failures: map[string]*conv.Error{}, ruledOut: map[string]bool{}, badAnswers: map[string]int{}}
	if caller.IsCodex && caller.Role != record.Title {
		q.patience = max(waitLimit, 0)
	}
	if caller.Role == record.Guardian {
		q.deadline = time.Now().Add(min(q.patience, reviewLimit))
	}
	return q
}

// Choice has exactly one field set.
type Choice struct {
	Model  *catalog.Model
	Wait   *record.Wait
	GiveUp *conv.Error
}

// Next says which model of a plan to try now, or else what to wait for, or else why to stop.
func (q *Queue) Next(plan route.Plan) Choice {
	var wait *record.Wait
	for _, model := range plan.Models {
		if q.ruledOut[model.Slug] {
			continue
		}
		if q.patience == 0 {
			return Choice{Model: model}
		}
		trouble, admitted := q.health.Admit(model)
		if admitted {
			return Choice{Model: model}
		}
		q.remember(model, trouble.Failure)
		if q.isWorthWaitingFor(trouble) && (wait == nil || trouble.RetryAt.Before(wait.Until)) {
			wait = &record.Wait{Gateway: model.Gateway, Fault: trouble.Failure.Fault, Until: trouble.RetryAt}
		}
	}
	if wait == nil {
		return Choice{GiveUp: q.report(plan)}
	}
	if wait.Until.After(q.deadline) {
		wait.Until = q.deadline
	}
	return Choice{Wait: wait}
}

func (q *Queue) isWorthWaitingFor(trouble health.Trouble) bool {
	if q.deadline.IsZero() {
		q.deadline = time.Now().Add(q.patience)
	}
	return time.Now().Before(q.deadline) && trouble.NamedUntil.Before(q.deadline)
}

func (q *Queue) remember(model *catalog.Model, failure *conv.Error) {
	if q.failures[model.Slug] == nil {
		q.order = append(q.order, model.Slug)
	}
	q.failures[model.Slug] = failure
}

// RetrySoon reports whether a failure is best met by asking the same model again, and after what pause.
func (q *Queue) RetrySoon(plan route.Plan, model *catalog.Model, failure *conv.Error, failuresInARow int) (pause time.Duration, retry bool) {
	if failure.BadAnswer {
		most := mostBadAnswers
		if len(plan.Models) > 1 {
			most = mostBadAnswersWithFallback
		}
		q.badAnswers[model.Slug]++
		return health.Pause(q.badAnswers[model.Slug]) / 2, q.patience > 0 && q.badAnswers[model.Slug] < most
	}
	isShort := failure.RetryAfter > 0 && failure.RetryAfter <= shortWait && failure.Fault != record.Quota
	// A held request with no fallback waits in line with the others instead.
	if !isShort || failuresInARow != 1 || q.waitedOnce || q.patience > 0 && len(plan.Models) == 1 {
		return 0, false
	}
	q.waitedOnce = true
	return failure.RetryAfter, true
}

// Failed notes a model's failure. The model stays in the queue if waiting may mend it.
func (q *Queue) Failed(model *catalog.Model, failure *conv.Error, mayPass bool) {
	q.remember(model, failure)
	q.ruledOut[model.Slug] = !mayPass || q.patience == 0
}

// Reconsider gives every model another chance, for when the settings have changed. A request
// that is not held has no deadline, so it would be sent again for as long as settings keep changing.
func (q *Queue) Reconsider() {
	if q.patience > 0 {
		clear(q.ruledOut)
	}
}

// report gives every cause, the primary's first.
func (q *Queue) report(plan route.Plan) *conv.Error {
	slugs := slices.Clone(q.order)
	if i := slices.Index(slugs, plan.Primary.Slug); i > 0 {
		slugs = slices.Insert(slices.Delete(slugs, i, i+1), 0, plan.Primary.Slug)
	}
	joined := *q.failures[slugs[0]]
	for _, slug := range slugs[1:] {
		failure := q.failures[slug]
		joined.Message += " " + failure.Message
		// The client may try again if any of the faults may pass.
		if joined.Fault != record.RateLimit && (failure.Fault == record.Outage || failure.Fault == record.RateLimit) {
			joined.Fault, joined.Status, joined.RetryAfter = failure.Fault, failure.Status, failure.RetryAfter
		}
	}
	if plan.OverBudget != nil {
		joined.Message = plan.OverBudget.Message + " " + joined.Message
	}
	for _, model := range plan.TooSmall {
		joined.Message += fmt.Sprintf(" The thread is too long for the fallback %s.", model.Slug)
	}
	if q.patience > 0 && !q.deadline.IsZero() && !time.Now().Before(q.deadline) {
		joined.Message += " Patchbay has waited as long as wait_limit allows. Send a message to go on."
	}
	// Codex's own retries would multiply the time that Patchbay has already given it.
	joined.Final = q.patience > 0
	return &joined
}
