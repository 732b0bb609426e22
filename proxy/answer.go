package proxy

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/markup"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// checkAnswer fails an answer that Codex would take for a success although it is of no use.
func (l *loop) checkAnswer(attempt upstream.Attempt) *conv.Error {
	caller, finish := l.exchange.caller, attempt.Outcome.Finish
	switch {
	case finish == conv.Filtered && caller.IsCodex:
		// Told that the answer is incomplete, Codex would pay for it five more times.
		return conv.Errorf(record.Refused, "its content filter stopped the answer")
	case !finish.Complete(), l.request.Compact, len(attempt.Searches) > 0:
		return nil
	case attempt.Markup == markup.Withheld && l.reasonToNudge(attempt) == "":
		return conv.BadAnswer("the model answered with a tool call written as text")
	case attempt.Markup == markup.Withheld, finish == conv.Stop && !l.out.Answered() && l.reasonToNudge(attempt) != "":
		return nil
	case caller.Role == record.Compaction && !l.out.Spoke():
		// Codex would ignore a call, and throw the history away all the same.
		return conv.BadAnswer("the model wrote no summary")
	case l.out.Answered(), l.request.Fields.Get("background") != nil:
		return nil
	case finish == conv.Ended || awaitsAnswer(l.exchange.request.Items):
		// After a tool's result, silence with a finish reason is how some models say that they are done.
		return conv.BadAnswer("the model's answer was empty")
	}
	return nil
}

func awaitsAnswer(items []conv.Item) bool {
	for _, item := range slices.Backward(items) {
		switch item.Kind {
		case conv.UserItem, conv.AgentItem:
			return true
		case conv.ResultItem, conv.AssistantItem:
			return false
		}
	}
	return false
}

// withUsage gives an outcome the tokens that the client is told of. Attempts that
// failed are left out, since Codex takes the count for the length of its thread.
func (l *loop) withUsage(outcome conv.Outcome) conv.Outcome {
	outcome.Usage = l.usage
	switch {
	case l.usage == nil:
	case !l.exchange.caller.IsCodex && l.usage.Estimated:
		// Other clients could not tell an estimate from a count.
		outcome.Usage = nil
	case l.usage.Estimated && !l.request.CompactEndpoint:
		// The gateway's own final object lacks the counts.
		outcome.Response = nil
	}
	if l.exchange.caller.IsCodex && l.usage != nil && l.usage.Input+l.usage.Output >= int64(l.plan.Primary.ContextWindow/2) {
		// The sum over several rounds would make Codex compact a thread that is not full.
		outcome.Occupied = l.lastUsage.Input + l.lastUsage.Output
	}
	return outcome
}
