package proxy

import (
	"cmp"

	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// explainCacheMiss keeps the first explanation of a request. It leaves out side
// jobs such as titles and summaries, whose prompts are meant to differ.
func (l *loop) explainCacheMiss(sent *upstream.Message, attempt record.Attempt) {
	x := l.exchange
	if role := x.caller.Role; role != record.Turn && role != record.SubAgent || x.request.Compact {
		return
	}
	miss := x.server.memory.prompts.Explain(x.caller.Thread, sent.Prompt, attempt)
	x.journal.Record.CacheMiss = cmp.Or(x.journal.Record.CacheMiss, miss)
}
