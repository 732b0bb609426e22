package proxy

import (
	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// smallestWindow is about what Codex's prompt and tools need before any work is done.
const smallestWindow = 16000

// compactAfterSwitch saves the turn of a thread that is too long for the model it
// has moved to. A running turn keeps its old window and would stop at the error,
// so Codex is told once that this window is full: it compacts and goes on.
func (x *exchange) compactAfterSwitch(model *catalog.Model, failure *conv.Error) (conv.Outcome, *conv.Error) {
	home := x.homeWith(model)
	isTurn := x.record.Kind == record.Turn || x.record.Kind == record.SubAgent
	if !home.moved || home.rescued || !isTurn || !x.isCodex() || x.out.Begun() {
		return conv.Outcome{}, failure
	}
	home.rescued = true
	x.server.memory.threads.Add(x.thread(), home)
	x.note(record.Repair, "had Codex compact the thread, which is too long for %s", model.Slug)
	return conv.Outcome{Finish: conv.Stop, Occupied: int64(home.window), AskAgain: true}, nil
}

// occupied returns the thread's length where the sum over several rounds is enough
// to make Codex compact a thread that is not full, and otherwise zero.
func (d *dialogue) occupied(last *record.Usage) int64 {
	window, _ := d.target.model.Window()
	if sum := d.record.Usage; last == nil || !d.isCodex() || sum.Input+sum.Output < int64(window/2) {
		return 0
	}
	return last.Input + last.Output
}

// checkWindow reports the overflow that a server would hide by cutting the prompt.
func checkWindow(t *target, p *conv.Prompt) *conv.Error {
	if window, known := t.model.Window(); known && t.profile.TruncatesSilently && p.LeastTokens() > window {
		return errCut(window)
	}
	return nil
}

// checkUncut finds a cut that checkWindow could not foresee: the server counted a
// round number of tokens, and fewer than the prompt has.
func checkUncut(o *outgoing, usage *record.Usage) *conv.Error {
	if !o.target.profile.TruncatesSilently || usage == nil {
		return nil
	}
	if counted := int(usage.Input); counted >= 2048 && counted%1024 == 0 && counted < o.prompt.LeastTokens() {
		return errCut(counted)
	}
	return nil
}

func errCut(window int) *conv.Error {
	if window < smallestWindow {
		// No compaction can help, and Codex hides the text of an overflow.
		return conv.Errorf(record.Refused, "the server cuts prompts to %d tokens, too few for Codex; raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH=65536)", window)
	}
	return conv.Errorf(record.Overflow, "the server cuts prompts to %d tokens", window)
}
