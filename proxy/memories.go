package proxy

import (
	"context"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// mustNotBeRemembered reports whether Codex asks for a memory of a confined thread, which threads everywhere would read.
func mustNotBeRemembered(ctx context.Context, x *exchange) bool {
	return x.door.renewPermit(ctx, x.server.config.Load()) == nil && x.door.permit.IsConfined()
}

// extractMemory answers Codex's request for a memory of an old thread.
func extractMemory(ctx context.Context, x *exchange) (conv.Outcome, *conv.Error) {
	// A request that cannot be placed is refused by its plan, so that Codex asks again some other time.
	if mustNotBeRemembered(ctx, x) && x.door.place(ctx).Unknown == "" {
		return rememberNothing(x), nil
	}
	outcome, failure := newLoop(x, x.request, x.out).run(ctx)
	if failure == nil && mustNotBeRemembered(ctx, x) {
		return conv.Outcome{}, conv.Errorf(record.Refused, "Patchbay: the thread's project was confined while its memory was being made.")
	}
	return outcome, failure
}

// rememberNothing gives the answer by which a model says that a thread has nothing worth keeping.
func rememberNothing(x *exchange) conv.Outcome {
	var empty rawjson.Builder
	empty.Object("")
	for _, field := range x.request.Format.Schema.Object().Get("properties").Object() {
		empty.String(field.Name, "")
	}
	x.out.Emit(conv.Event{Kind: conv.TextDelta, Text: rawjson.Quote(empty.End().Bytes())})
	x.journal.Note(record.Route, "made no memory of a thread of project %s, as threads in other folders would read it", x.door.permit.Folder)
	return conv.Outcome{Finish: conv.Stop}
}
