package proxy

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/record"
)

// smallestWindow is about what Codex's prompt and tools need before any work is done.
const smallestWindow = 16000

// haveCodexCompact saves a turn whose thread is too long for its model. Codex would
// stop at the error, so it is told instead that its window is full: it compacts and goes on.
func haveCodexCompact(x *exchange, overflow *conv.Error) (conv.Outcome, *conv.Error) {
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
