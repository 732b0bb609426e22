package proxy

import (
	"context"
	"errors"
	"net/http"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/learn"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// replan gathers the facts for the router. It takes the latest settings, so that
// a switch of gateway or a new key reaches a request that is waiting.
func (l *loop) replan(ctx context.Context) *conv.Error {
	x := l.exchange
	plan, err := l.makePlan(ctx)
	if errors.Is(err, catalog.ErrNoModel) && x.server.FindModel != nil {
		if err = x.server.FindModel(ctx); err == nil {
			plan, err = l.makePlan(ctx)
		}
	}
	if failure, isWorded := errors.AsType[*conv.Error](err); isWorded {
		return failure
	}
	if err != nil {
		return &conv.Error{Fault: record.BadRequest, Status: http.StatusBadRequest, Message: "Patchbay: " + conv.Clip(err.Error(), conv.LongestMessage)}
	}
	l.plan, x.journal.Record.ByProject = plan, plan.ByProject
	x.showLastPlanLimits(plan.Primary)
	for _, note := range plan.Notes {
		x.journal.Note(record.Route, "%s", note)
	}
	if len(plan.Models) == 0 {
		return l.overflowOfFallback(plan.OverBudget)
	}
	return nil
}

func (l *loop) makePlan(ctx context.Context) (route.Plan, error) {
	x, memory := l.exchange, l.exchange.server.memory
	if latest := x.server.config.Load(); latest != x.config {
		x.config = latest
		l.queue.Reconsider()
	}
	if failure := x.renewPermit(ctx, x.config); failure != nil {
		return route.Plan{}, failure
	}
	related := memory.threads.Related(x.caller, x.place(ctx))
	return route.Make(x.config.rules(), route.Facts{
		Slug:       l.request.Model,
		Caller:     x.caller,
		Permit:     x.permit,
		Tokens:     l.tokens(),
		HasImages:  len(conv.Images(l.request.Items)) > 0,
		Served:     related.Serving,
		ParentSlug: related.Requested,
		Resting:    memory.health.Resting(),
	})
}

// tokens estimates the length of the request's prompt.
func (l *loop) tokens() int {
	return l.exchange.server.memory.threads.Of(l.exchange.caller).Tokens(l.request.Tokens())
}

// begin makes a model the target of the next attempts.
func (l *loop) begin(model *catalog.Model) *conv.Error {
	x, memory := l.exchange, l.exchange.server.memory
	g := x.config.Gateways[model.Gateway]
	if g == nil {
		return conv.Errorf(record.BadRequest, "Patchbay has no gateway named %s.", model.Gateway)
	}
	l.target = upstream.NewTarget(model, g, memory.lessons.About(g, model.ID))
	l.trials = &learn.Trials{
		Book:             &memory.lessons,
		Encode:           l.encodeForTrial,
		RejectSignatures: func(t *upstream.Target) bool { return memory.replay.Reject(t, l.request.Items) },
	}
	l.showTarget()
	l.showLowBudget()
	memory.threads.Update(x.caller, func(thread *threads.Thread) {
		// Codex may have a call reviewed before the thread's first answer has ended.
		if thread.Serving == "" {
			thread.Serving = model.Slug
		}
		thread.Requested = l.request.Model
		thread.LargestWindow = max(thread.LargestWindow, l.plan.Primary.ContextWindow)
	})
	return nil
}

// rememberAnswer notes which model serves the thread, and how long it found the prompt.
func (l *loop) rememberAnswer() {
	x := l.exchange
	x.server.memory.threads.Update(x.caller, func(thread *threads.Thread) {
		thread.Serving = l.target.Model.Slug
		if x.caller.Role != record.Compaction {
			thread.Counted, thread.Estimated, thread.ToldToCompact = int(l.lastUsage.Input), l.request.Tokens(), false
		}
	})
}

// reportHealth tells other requests of a fault of the gateway, and reports whether waiting may mend it.
func (l *loop) reportHealth(attempt upstream.Attempt, failure *conv.Error) (failuresInARow int, mayPass bool) {
	board, model := &l.exchange.server.memory.health, l.target.Model
	if !failure.Passing() || failure.BadAnswer {
		if attempt.Record.Status != 0 {
			board.Worked(model, attempt.Record.Start)
		}
		return 0, false
	}
	// An address at which no gateway has ever answered is more likely wrong than down.
	if failure.Unanswered && !l.target.Gateway.HasAnswered && !board.HasAnswered(model.Gateway) {
		return 0, false
	}
	return board.Failed(model, attempt.Record.Start, failure).Count, failure.Fault != record.Quota
}
