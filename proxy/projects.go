package proxy

import (
	"context"
	"fmt"

	"patchbay/proxy/budget"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// mustNotBeRemembered reports whether Codex asks for a memory of a confined thread, which threads everywhere would read.
func (x *exchange) mustNotBeRemembered(ctx context.Context) bool {
	return x.renewPermit(ctx, x.server.config.Load()) == nil && x.permit.IsConfined()
}

// extractMemory answers Codex's request for a memory of an old thread.
func (x *exchange) extractMemory(ctx context.Context) (conv.Outcome, *conv.Error) {
	// A request that cannot be placed is refused by its plan, so that Codex asks again some other time.
	if x.mustNotBeRemembered(ctx) && x.place(ctx).Unknown == "" {
		return x.rememberNothing(), nil
	}
	outcome, failure := x.newLoop(x.request, x.out).run(ctx)
	if failure == nil && x.mustNotBeRemembered(ctx) {
		return conv.Outcome{}, conv.Errorf(record.Refused, "Patchbay: the thread's project was confined while its memory was being made.")
	}
	return outcome, failure
}

// rememberNothing gives the answer by which a model says that a thread has nothing worth keeping.
func (x *exchange) rememberNothing() conv.Outcome {
	var empty rawjson.Builder
	empty.Object("")
	for _, field := range x.request.Format.Schema.Object().Get("properties").Object() {
		empty.String(field.Name, "")
	}
	x.out.Emit(conv.Event{Kind: conv.TextDelta, Text: rawjson.Quote(empty.End().Bytes())})
	x.journal.Note(record.Route, "made no memory of a thread of project %s, as threads in other folders would read it", x.permit.Folder)
	return conv.Outcome{Finish: conv.Stop}
}

// fitToBelievedWindow makes Codex compact as if it knew the window of the model that a
// project or a role has chosen. It knows only that of the slug that it named, so the
// thread's length is given as the same share of that.
func (l *loop) fitToBelievedWindow(outcome conv.Outcome) conv.Outcome {
	x := l.exchange
	believed := x.config.Catalog.Described(l.request.Model)
	if !x.caller.IsCodex || l.request.Compact || l.lastUsage == nil || believed == nil {
		return outcome
	}
	if told, actual := int64(believed.CompactsAt()), int64(l.plan.Primary.CompactsAt()); told != actual && actual > 0 {
		// The gateway's own final object has the true length.
		outcome.Occupied, outcome.Response = max((l.lastUsage.Input+l.lastUsage.Output)*told/actual, 1), nil
	}
	return outcome
}

// noteLowBudget gives a budget's one notice. The answer is over by now, so Codex shows it during the next.
func (x *exchange) noteLowBudget(low budget.Standing) {
	text := fmt.Sprintf("%.0f%% of %s is spent", min(low.Share(), 1)*100, low.Name())
	x.journal.Note(record.Route, "%s", text)
	x.server.memory.budgetNotice.Store(&text)
}

func (l *loop) showLowBudget() {
	if x := l.exchange; x.caller.IsCodex && x.caller.Role == record.Turn {
		if text := x.server.memory.budgetNotice.Swap(nil); text != nil {
			l.announce(*text)
		}
	}
}
