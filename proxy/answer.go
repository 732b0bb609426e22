package proxy

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/markup"
	"patchbay/proxy/internal/nudge"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// The functions in this file judge a reply. They are pure: the loop acts on what they say.

// question is what a model was asked in one attempt.
type question struct {
	request *conv.Request
	caller  route.Caller
	quirks  *profile.Profile
	// awaitsAnswer is set if the client's history ends in a message, and not in a tool's result.
	awaitsAnswer bool
	// searchSpent is set once the model has used up its rounds of searches.
	searchSpent bool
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

// checkAnswer fails an answer that Codex would take for a success although it is of no use.
func checkAnswer(q question, attempt upstream.Attempt, out *responses.Writer) *conv.Error {
	finish := attempt.Outcome.Finish
	switch {
	case finish == conv.Filtered && q.caller.IsCodex:
		// Told that the answer is incomplete, Codex would pay for it five more times.
		return conv.Errorf(record.Refused, "its content filter stopped the answer")
	case !finish.Complete(), q.request.Compact, len(attempt.Searches) > 0:
		return nil
	case attempt.Markup == markup.Withheld && reasonToNudge(q, attempt) == "":
		return conv.BadAnswer("the model answered with a tool call written as text")
	case attempt.Markup == markup.Withheld, finish == conv.Stop && !out.Answered() && reasonToNudge(q, attempt) != "":
		return nil
	case q.caller.Role == record.Compaction && !out.Spoke():
		// Codex would ignore a call, and throw the history away all the same.
		return conv.BadAnswer("the model wrote no summary")
	case out.Answered(), q.request.Fields.Get("background") != nil:
		return nil
	case finish == conv.Ended || q.awaitsAnswer:
		// After a tool's result, silence with a finish reason is how some models say that they are done.
		return conv.BadAnswer("the model's answer was empty")
	}
	return nil
}

// reasonToNudge says why the model should be asked to go on after an attempt, or returns "".
func reasonToNudge(q question, attempt upstream.Attempt) nudge.Reason {
	lostCall := attempt.Failure != nil && attempt.Failure.LostCall
	ended := attempt.Failure == nil && attempt.Outcome.Finish.Complete()
	switch {
	case !mayNudge(q), attempt.Called, !ended && !lostCall:
		return ""
	case attempt.Markup == markup.Withheld:
		return nudge.NoAnswer
	case !worksWithTools(q):
		return ""
	}
	reply := nudge.Reply{Items: attempt.Reply, LostCall: lostCall || attempt.Outcome.MeantCall, TextCall: attempt.Markup == markup.Doubtful}
	return nudge.For(q.request.Items, reply)
}

// mayNudge is false where the gateway keeps the thread or has the whole API, since its answers pass through.
func mayNudge(q question) bool {
	return !q.quirks.NoNudges && !q.quirks.FullResponses && !q.request.Continues && nudge.InARow(q.request.Items) < nudge.MostInARow
}

func worksWithTools(q question) bool {
	answersOnly := []record.Kind{record.Guardian, record.Compaction, record.Title, record.Check}
	return len(q.request.Tools) > 0 && q.request.ToolChoice.Mode != "none" && !slices.Contains(answersOnly, q.caller.Role)
}

// finalIfStillMalformed ends a request whose model keeps making malformed calls after
// its nudges, as the client's own retries would only pay for the same answer.
func finalIfStillMalformed(failure *conv.Error, request *conv.Request, attempt upstream.Attempt) *conv.Error {
	if failure == nil || !failure.LostCall || attempt.Called || nudge.InARow(request.Items) < nudge.MostInARow {
		return failure
	}
	final := *failure
	final.Fault, final.BadAnswer = record.Refused, false
	final.Message = "the model's tool call was still malformed after it was asked again: " + failure.Message
	return &final
}

// worthAskingAgain has Codex repeat a request whose quota ran out in the middle of
// the answer, if there is another model that can take it then.
func worthAskingAgain(failure *conv.Error, plan route.Plan, caller route.Caller) *conv.Error {
	if failure.Fault != record.Quota || len(plan.Models) < 2 || !caller.IsCodex {
		return failure
	}
	return conv.Errorf(record.Outage, "%s", failure.Message)
}
