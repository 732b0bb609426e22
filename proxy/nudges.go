package proxy

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/markup"
	"patchbay/proxy/internal/nudge"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// reasonToNudge says why the model should be asked to go on after an attempt, or returns "".
func (l *loop) reasonToNudge(attempt upstream.Attempt) nudge.Reason {
	lostCall := attempt.Failure != nil && attempt.Failure.LostCall
	ended := attempt.Failure == nil && attempt.Outcome.Finish.Complete()
	switch {
	case !l.mayNudge(), attempt.Called, !ended && !lostCall:
		return ""
	case attempt.Markup == markup.Withheld:
		return nudge.NoAnswer
	case !l.worksWithTools():
		return ""
	}
	reply := nudge.Reply{Items: attempt.Reply, LostCall: lostCall || attempt.Outcome.MeantCall, TextCall: attempt.Markup == markup.Doubtful}
	return nudge.For(l.request.Items, reply)
}

// mayNudge is false where the gateway keeps the thread or has the whole API, since its answers pass through.
func (l *loop) mayNudge() bool {
	quirks := &l.target.Profile
	return !quirks.NoNudges && !quirks.FullResponses && !l.request.Continues && nudge.InARow(l.request.Items) < nudge.MostInARow
}

func (l *loop) worksWithTools() bool {
	answersOnly := []record.Kind{record.Guardian, record.Compaction, record.Title, record.Check}
	return len(l.request.Tools) > 0 && l.request.ToolChoice.Mode != "none" && !slices.Contains(answersOnly, l.exchange.caller.Role)
}

// nudge asks a model that stopped early to go on, and reports whether it did. The note rides
// in the thread as a state item, so that the client's next request gives the same bytes.
func (l *loop) nudge(attempt upstream.Attempt, start responses.Mark) bool {
	reason := l.reasonToNudge(attempt)
	if reason == "" {
		return false
	}
	l.exchange.journal.Note(record.Repair, "asked the model again, as it %s (%d of %d)", reason.Cause(), nudge.InARow(l.request.Items)+1, nudge.MostInARow)
	l.out.Emit(conv.Event{Kind: conv.StateDone, State: reason.State()})
	l.out.Flush()
	return l.continueAfter(start)
}

// afterLostCall nudges a model whose call the gateway threw away. Once nudges have not helped, it
// makes the failure final, as the client's own retries would only pay for the same answer.
func (l *loop) afterLostCall(attempt upstream.Attempt, start responses.Mark) (again bool) {
	if nudge.InARow(l.request.Items) >= nudge.MostInARow && !attempt.Called {
		attempt.Failure.Fault, attempt.Failure.BadAnswer = record.Refused, false
		attempt.Failure.Message = "the model's tool call was still malformed after it was asked again: " + attempt.Failure.Message
	}
	return l.nudge(attempt, start)
}
