package proxy

import (
	"context"
	"slices"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/nudge"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/internal/websearch"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// loop puts a request to models until one has answered it. This file is the
// proxy's policy: everything that may happen after an attempt is decided here.
type loop struct {
	exchange *exchange
	// request grows when the model is asked to go on, as after its searches.
	request *conv.Request
	out     *responses.Writer

	planner *planner
	// asker makes the attempts on one model. It is nil when the next model must be chosen.
	asker        *asker
	searchRounds int
	tally        tally
}

func newLoop(x *exchange, request *conv.Request, out *responses.Writer) *loop {
	return &loop{exchange: x, request: request, out: out, planner: newPlanner(x)}
}

// run returns how the answer ended, or why there is none.
func (l *loop) run(ctx context.Context) (conv.Outcome, *conv.Error) {
	for {
		if l.asker == nil {
			target, failure := l.planner.next(ctx, l.request)
			if failure != nil {
				return conv.Outcome{}, failure
			}
			l.asker = newAsker(l.exchange, target)
		}
		if l.request.Compact && !l.asker.target.CompactsItself(l.request) {
			return conv.Outcome{}, errNeedsSummary
		}
		start := l.out.Mark()
		attempt := l.asker.attempt(ctx, l.request, l.out, l.searchRounds == websearch.MostRounds)
		after := l.afterAnswer
		if attempt.Failure != nil {
			after = l.afterFailure
		}
		if again, failure := after(ctx, attempt, start); !again {
			return l.tally.addTo(attempt.Outcome, l.exchange, l.planner.plan.Primary), failure
		}
	}
}

// afterAnswer finishes, unless the model has searched or has stopped early. Then it is asked to go on.
func (l *loop) afterAnswer(ctx context.Context, attempt upstream.Attempt, start responses.Mark) (again bool, failure *conv.Error) {
	x, target := l.exchange, l.asker.target
	l.tally.add(attempt.Outcome.Usage)
	if len(attempt.Searches) == 0 || !attempt.Outcome.Finish.Complete() {
		return l.nudge(attempt, start), nil
	}
	if l.searchRounds == websearch.MostRounds {
		return false, explain(target, conv.Errorf(record.Refused, "the model kept searching after %d rounds", websearch.MostRounds))
	}
	l.searchRounds++
	round := websearch.Round{Calls: attempt.Searches, IsLast: l.searchRounds == websearch.MostRounds, Note: x.journal.Note}
	round.Search = func(ctx context.Context, query string) ([]search.Result, error) {
		return x.door.search(ctx, target, x.config.Search, query)
	}
	round.Run(ctx, l.out)
	return l.continueAfter(start), nil
}

// afterFailure nudges, mends the request, asks the same model again soon, takes the next model, or fails.
func (l *loop) afterFailure(ctx context.Context, attempt upstream.Attempt, start responses.Mark) (again bool, failure *conv.Error) {
	target := l.asker.target
	if attempt.Failure.LostCall && l.nudge(attempt, start) {
		return true, nil
	}
	if attempt.Failure == errPlanAgain {
		return l.chooseAgain()
	}
	failure = explain(target, attempt.Failure)
	if ctx.Err() != nil {
		return false, failure
	}
	// What the client has seen cannot be taken back, so only the client can ask again.
	canRetry := l.out.Rewind(start)
	if canRetry && (attempt.CompressionFailed || l.asker.mend(ctx, attempt.Failure)) {
		return true, nil
	}
	if l.asker.sent == nil && l.planner.checkWindowAgain(ctx, target, attempt.Failure) {
		return l.chooseAgain()
	}
	l.asker.learnWindow(attempt.Failure)
	failuresInARow, mayPass := l.planner.reportHealth(target, attempt.Record, failure)
	plan, queue := l.planner.plan, l.planner.queue
	if !canRetry {
		return false, worthAskingAgain(failure, plan, l.exchange.caller)
	}
	if pause, retry := queue.RetrySoon(plan, target.Model, failure, failuresInARow); retry {
		l.exchange.journal.Note(record.Retry, "asked %s again after %s", target.Model.Slug, pause.Round(time.Millisecond))
		return sleep(ctx, pause, nil), failure
	}
	// What is wrong with the request itself is for the client to mend, not for another vendor.
	if !failure.Passing() && target.Model.Slug == plan.Primary.Slug {
		return false, failure
	}
	queue.Failed(target.Model, failure, mayPass)
	return l.chooseAgain()
}

// chooseAgain goes back to the planner, which takes a fallback or waits.
func (l *loop) chooseAgain() (again bool, failure *conv.Error) {
	l.asker = nil
	return true, nil
}

// nudge asks a model that stopped early to go on, and reports whether it did. The note rides
// in the thread as a state item, so that the client's next request gives the same bytes.
func (l *loop) nudge(attempt upstream.Attempt, start responses.Mark) bool {
	reason := reasonToNudge(l.asker.question, attempt)
	if reason == "" {
		return false
	}
	l.exchange.journal.Note(record.Repair, "asked the model again, as it %s (%d of %d)", reason.Cause(), nudge.InARow(l.request.Items)+1, nudge.MostInARow)
	l.out.Emit(conv.Event{Kind: conv.StateDone, State: reason.State()})
	l.out.Flush()
	return l.continueAfter(start)
}

// continueAfter adds the output since start to the request, so that the model can go on
// from there. It reports false if that output has a call, which the client must answer first.
func (l *loop) continueAfter(start responses.Mark) bool {
	// The items are read back as Codex will replay them, so that the next turn starts with the same bytes.
	items := l.out.ItemsSince(start)
	if slices.ContainsFunc(items, func(item conv.Item) bool { return item.Kind == conv.CallItem && item.Call.Shape != conv.WebSearchShape }) {
		return false
	}
	longer := *l.request
	longer.Items = slices.Concat(longer.Items, items)
	if longer.ToolChoice.Forced() {
		longer.ToolChoice = conv.ToolChoice{Mode: "auto"}
	}
	l.request = &longer
	return true
}

// sleep returns after a pause or when wake closes, and reports false if ctx has ended.
func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(pause):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
