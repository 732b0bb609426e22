package proxy

import (
	"context"
	"slices"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/failover"
	"patchbay/proxy/internal/learn"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/internal/vision"
	"patchbay/proxy/internal/websearch"
	"patchbay/proxy/record"
)

// loop puts a request to models until one has answered it. This file is the
// proxy's policy: everything that may happen after an attempt is decided here.
type loop struct {
	exchange *exchange
	// request grows when the model is asked to go on, as after its searches.
	request *conv.Request
	out     *responses.Writer
	queue   *failover.Queue
	plan    route.Plan

	// target is the model that is being asked, or nil if the next one must be chosen.
	target         *upstream.Target
	trials         *learn.Trials
	descriptions   []vision.Description // of the images that the target cannot see
	searchRounds   int
	askedForWindow bool
	// usage sums the attempts that became part of the answer, and lastUsage is the latest of them.
	usage, lastUsage *record.Usage
}

// run returns how the answer ended, or why there is none.
func (l *loop) run(ctx context.Context) (conv.Outcome, *conv.Error) {
	for {
		if l.target == nil {
			if failure := l.chooseTarget(ctx); failure != nil {
				return conv.Outcome{}, failure
			}
		}
		if l.request.Compact && !l.target.CompactsItself(l.request) {
			return conv.Outcome{}, errNeedsSummary
		}
		start := l.out.Mark()
		sent, attempt := l.attempt(ctx)
		var again bool
		var failure *conv.Error
		if attempt.Failure == nil {
			again, failure = l.afterAnswer(ctx, attempt, start)
		} else {
			again, failure = l.afterFailure(ctx, sent, attempt, start)
		}
		if !again {
			return l.fitToBelievedWindow(l.withUsage(attempt.Outcome)), failure
		}
	}
}

// afterAnswer finishes, unless the model has more to do before the client can go on.
func (l *loop) afterAnswer(ctx context.Context, attempt upstream.Attempt, start responses.Mark) (again bool, failure *conv.Error) {
	l.usage, l.lastUsage = record.Sum(l.usage, attempt.Outcome.Usage), attempt.Outcome.Usage
	l.rememberAnswer()
	if len(attempt.Searches) == 0 || !attempt.Outcome.Finish.Complete() {
		return l.nudge(attempt, start), nil
	}
	if l.searchRounds == websearch.MostRounds {
		return false, explain(l.target, conv.Errorf(record.Refused, "the model kept searching after %d rounds", websearch.MostRounds))
	}
	l.searchRounds++
	round := websearch.Round{Calls: attempt.Searches, IsLast: l.searchRounds == websearch.MostRounds, Search: l.search, Note: l.exchange.journal.Note}
	round.Run(ctx, l.out)
	return l.continueAfter(start), nil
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

// afterFailure nudges, tries again with a lesson, tries again soon, takes the next model, or fails.
// Sent is nil if the request could not be written for the target.
func (l *loop) afterFailure(ctx context.Context, sent *upstream.Message, attempt upstream.Attempt, start responses.Mark) (again bool, failure *conv.Error) {
	x, model := l.exchange, l.target.Model
	if attempt.Failure.LostCall && l.afterLostCall(attempt, start) {
		return true, nil
	}
	if attempt.Failure == errPlanAgain {
		l.target = nil
		return true, nil
	}
	failure = explain(l.target, attempt.Failure)
	if ctx.Err() != nil {
		return false, failure
	}
	// What the client has seen cannot be taken back, so only the client can ask again.
	canRetry := l.out.Rewind(start)
	if canRetry && attempt.CompressionFailed {
		return true, nil
	}
	if canRetry && sent != nil && (l.tryLesson(sent, attempt.Failure) || l.leaveOutBadImages(ctx, attempt.Failure)) {
		return true, nil
	}
	if sent == nil && l.askForWindow(ctx, attempt.Failure) {
		return true, nil
	}
	l.learnWindow(attempt.Failure)
	failuresInARow, mayPass := l.reportHealth(attempt, failure)
	if !canRetry {
		return false, failure
	}
	if pause, retry := l.queue.RetrySoon(l.plan, model, failure, failuresInARow); retry {
		x.journal.Note(record.Retry, "asked %s again after %s", model.Slug, pause.Round(time.Millisecond))
		return sleep(ctx, pause, nil), failure
	}
	// What is wrong with the request itself is for the client to mend, not for another vendor.
	if !failure.Passing() && model.Slug == l.plan.Primary.Slug {
		return false, failure
	}
	l.queue.Failed(model, failure, mayPass)
	l.target = nil
	return true, nil
}

// askForWindow lists a gateway's models again, once, before a prompt is refused
// unsent. The user may have just raised the window, as the last refusal advised.
func (l *loop) askForWindow(ctx context.Context, failure *conv.Error) bool {
	rediscover := l.exchange.server.Rediscover
	if failure.Fault != record.Overflow || rediscover == nil || l.askedForWindow {
		return false
	}
	rediscover(ctx, l.target.Gateway.Name)
	l.target, l.askedForWindow = nil, true
	return true
}

func (l *loop) tryLesson(sent *upstream.Message, cause *conv.Error) bool {
	lesson, found := l.trials.Next(sent, cause)
	if found {
		l.exchange.journal.Note(record.Retry, "tried again with %s = %s", lesson.Flag, lesson.Value)
		l.target = l.target.With(lesson)
	}
	return found
}

// chooseTarget plans the request and takes the first model that may be tried, waiting until there is one.
func (l *loop) chooseTarget(ctx context.Context) *conv.Error {
	x := l.exchange
	for {
		// This comes first, so that no change between the choice and the wait is missed.
		changed := x.server.memory.health.Changed()
		if failure := l.replan(ctx); failure != nil {
			return failure
		}
		choice := l.queue.Next(l.plan)
		switch {
		case choice.Model != nil:
			return l.begin(choice.Model)
		case choice.GiveUp != nil:
			return l.overflowOfFallback(choice.GiveUp)
		}
		l.showWait(choice.Wait)
		if !sleep(ctx, time.Until(choice.Wait.Until), changed) {
			return conv.Errorf(record.Outage, "the request was cancelled")
		}
	}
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
