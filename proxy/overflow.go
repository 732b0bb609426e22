package proxy

import (
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/record"
)

// smallestWindow is about what Codex's prompt and tools need before any work is done.
const smallestWindow = 16000

// haveCodexCompact saves a turn whose thread is too long for its model. Codex would
// stop at the error, so it is told instead that its window is full: it compacts and goes on.
func (x *exchange) haveCodexCompact(overflow *conv.Error) (conv.Outcome, *conv.Error) {
	role, thread := x.caller.Role, x.server.memory.threads.Of(x.caller)
	if !x.caller.IsCodex || x.caller.Thread == "" || role == record.Title || role == record.Guardian || len(x.request.Tools) == 0 && role != record.Turn {
		return conv.Outcome{}, overflow
	}
	isTooSmall := overflow.Silent && overflow.Window > 0 && overflow.Window < smallestWindow
	if isTooSmall || thread.ToldToCompact {
		// No compaction can help. Codex hides the text of an overflow, and this one has the remedy.
		overflow.Final = overflow.Silent
		return conv.Outcome{}, overflow
	}
	x.server.memory.threads.Update(x.caller, func(thread *threads.Thread) { thread.ToldToCompact = true })
	x.journal.Note(record.Repair, "had Codex compact the thread, which is too long for the model")
	x.out.AbandonOpenItem()
	// A running turn keeps the window that it began with, which may be that of any model.
	full := thread.LargestWindow
	for _, model := range x.config.Catalog.Models() {
		full = max(full, model.ContextWindow, model.MaxContextWindow)
	}
	return conv.Outcome{Finish: conv.Stop, Occupied: int64(full), AskAgain: true}, nil
}

// learnWindow remembers a window that is smaller than the listed one, so that Codex compacts in time from now on.
func (l *loop) learnWindow(failure *conv.Error) {
	if failure.Fault != record.Overflow || failure.TooManyBytes {
		return
	}
	// The model is loaded now, so the server's list will tell its window. A lesson would outlast a change of it.
	if failure.Silent && l.target.Model.WindowUnconfirmed() {
		return
	}
	shown := failure.Window
	believed, known := l.target.Window()
	if shown == 0 && l.tokens() < believed && l.tokens() > believed/4 {
		// The gateway named no limit, but the window is at most as long as this prompt.
		shown = l.tokens() / 1000 * 1000
	}
	if shown >= smallestWindow && (shown < believed || !known) {
		l.exchange.server.memory.lessons.LearnWindow(l.target, shown, failure)
	}
}

// overflowOfFallback finds a thread that has outgrown the fallback on which it runs while
// the primary's quota is spent. No wait can help it, but a compaction can.
func (l *loop) overflowOfFallback(failure *conv.Error) *conv.Error {
	serving := l.exchange.server.memory.threads.Of(l.exchange.caller).Serving
	i := slices.IndexFunc(l.plan.TooSmall, func(model *catalog.Model) bool { return model.Slug == serving })
	if failure.Fault != record.Quota || i < 0 {
		return failure
	}
	return &conv.Error{Fault: record.Overflow, Message: failure.Message, Window: l.plan.TooSmall[i].ContextWindow}
}
