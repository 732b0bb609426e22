package upstream

import (
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/loops"
	"patchbay/proxy/internal/markup"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/toolmap"
	"patchbay/proxy/record"
)

// repairs is the way from a decoder to the writer: inline reasoning is split
// off, markup becomes calls, and calls are gathered and fitted to their tools.
type repairs struct {
	think  *conv.ThinkSplitter
	markup *markup.Filter // nil where text is never taken for a call
	calls  *toolmap.Calls
	note   conv.Noter
}

func newRepairs(m *Message, out *responses.Writer) *repairs {
	history, quirks := m.Prompt.Request.Items, &m.Target.Profile
	r := &repairs{calls: toolmap.NewCalls(m.tools, history, out.Emit), note: m.note}
	r.think = &conv.ThinkSplitter{Next: r.calls.Emit, Implicit: quirks.ImplicitThink}
	readByProgram := slices.Contains([]record.Kind{record.Compaction, record.Title, record.Guardian, record.Review}, m.role)
	if !quirks.NoTextCalls && !quirks.FullResponses && (readByProgram || m.offersTools()) {
		r.markup = &markup.Filter{Next: r.calls.Emit, Declared: m.offers, History: history, Strict: readByProgram}
		r.think.Next = r.markup.Emit
	}
	return r
}

func (m *Message) offersTools() bool {
	return len(m.Prompt.Functions) > 0 && m.Prompt.Choice != "none" && m.role != record.Compaction
}

// offers reports whether the model may call the tool that it spelled this way.
func (m *Message) offers(spelled string) bool {
	flat := m.tools.Choose(conv.ToolName{Name: spelled})
	return m.offersTools() && slices.ContainsFunc(m.Prompt.Functions, func(f conv.Function) bool { return f.Name == flat })
}

// finish passes on what was held back, and reports whether every call was whole.
func (r *repairs) finish(finish conv.Finish) (verdict markup.Verdict, whole bool) {
	r.think.Flush()
	if r.markup != nil {
		verdict = r.markup.Finish(finish)
	}
	if verdict == markup.Called {
		r.note(record.Repair, "made a call of what the model wrote as text")
	}
	return verdict, r.calls.Finish(finish)
}

// guardLoops returns the history with warnings for a model that repeats itself, and fails once they have not helped.
func guardLoops(t *Target, job Job) ([]conv.Item, *conv.Error) {
	if t.Profile.NoLoopGuard {
		return job.Request.Items, nil
	}
	items, loop := loops.Check(job.Request.Items)
	tool := conv.Clip(loop.Tool, conv.LongestName)
	switch {
	case loop.Times >= loops.StopAt && !job.Request.Compact:
		job.Note(record.Repair, "stopped a loop of %s", tool)
		return nil, conv.Errorf(record.BadRequest, "Patchbay stopped this turn: the model was in a loop. It made the same call of %s %d times, "+
			"got the same result each time, and went on after being told. Send a message to continue, or switch model.", tool, loop.Times)
	case loop.Times >= loops.WarnAt:
		job.Note(record.Repair, "told the model that it keeps repeating a call of %s", tool)
	}
	return items, nil
}

// lostCallWords are the finish reasons and errors of gateways that could not parse a model's call.
var lostCallWords = []string{
	"malformed_function_call", "malformed function call", "malformed_tool", "malformed tool call", "unexpected_tool_call", "tool_use_failed",
	"failed to call a function", "error parsing tool call", "failed to parse tool call", "tool call validation failed", "tool call parsing failed",
	"invalid sequence as part of tooluse", "invalid tool call generated", "failed to generate tool call", "xml syntax error on line",
}

// markLostCall finds a failure that is the model's slip, and so says nothing about the gateway's health.
func markLostCall(failure *conv.Error) {
	failure.LostCall = conv.Mentions(strings.ToLower(failure.Code+" "+failure.Message), lostCallWords...)
	failure.BadAnswer = failure.BadAnswer || failure.LostCall && failure.Fault == record.Outage
}
