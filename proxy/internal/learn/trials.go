package learn

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// mostTrials bounds the lessons that one request may try on one model.
const mostTrials = 6

var noStructuredOutput = hint{"structured_output", "none"}

// Trials follows the lessons that are tried while one request is put to one model.
type Trials struct {
	Book *Book
	// Encode writes the request for a target, or returns nil if it cannot. It asks no model.
	Encode func(*upstream.Target) *upstream.Message
	// RejectSignatures stops the request's signatures from being sent again, and
	// reports whether the thread had lost some that way before.
	RejectSignatures func(*upstream.Target) (again bool)

	tried []trial
	wires wireSearch
	// exhausted is set once the failure that is reported is not the latest one.
	exhausted bool
}

// trial is a hint that is being tried, with the refusal that suggested it.
type trial struct {
	hint   hint
	lesson profile.Lesson
	cause  *conv.Error
	// doubtful is set if the next refusal still suggested the hint.
	doubtful bool
}

// Review keeps the lessons that an attempt has proved. It returns the failure to report, if there is one.
func (t *Trials) Review(sent *upstream.Message, failure *conv.Error) *conv.Error {
	for _, trial := range t.tried {
		if t.isProved(trial, sent.Target, failure) {
			t.Book.add(trial.lesson)
		}
	}
	if failure == nil {
		t.tried, t.wires = nil, wireSearch{}
		return nil
	}
	if refusesFormat(failure) && triedEveryFormat(sent) {
		t.Book.add(newLesson(sent.Target, sent.Prompt.Request, noStructuredOutput, failure))
		return upstream.NoStructuredOutput()
	}
	reported := t.wires.failureToReport(sent.Target, failure)
	t.exhausted = reported != failure
	return reported
}

func (t *Trials) isProved(trial trial, target *upstream.Target, failure *conv.Error) bool {
	helped := failure == nil && !trial.doubtful
	switch {
	case trial.hint.flag == profile.WireFlag && trial.hint.value != string(target.WireName):
		return false
	case trial.hint.flag == profile.WireFlag && trial.cause.LacksEndpoint():
		// A complaint about the request shows that this wire is there.
		return failure == nil || failure.IsRefusal() || failure.Fault == record.Overflow
	case trial.hint.flag == profile.WireFlag:
		// One bad image says nothing about the server.
		return helped && !FaultsAnImage(trial.cause)
	case trial.hint.flag == "drop_signatures":
		// Nor is one stale signature a reason to give up on a model's later ones.
		return helped && t.RejectSignatures(target)
	}
	return helped
}

// triedEveryFormat reports whether a schema has become json_object, with nothing weaker left to try.
func triedEveryFormat(sent *upstream.Message) bool {
	weakened := sent.Prompt.Request.Format.Type == "json_schema" && sent.Prompt.Format.Type == "json_object"
	chatMayDoBetter := sent.Target.WireIsGuess && sent.Target.WireName != profile.Chat
	return weakened && sent.Target.Wire.HasJSONMode && !chatMayDoBetter
}

// Next returns the first lesson that a refusal suggests and that would change the request.
func (t *Trials) Next(sent *upstream.Message, cause *conv.Error) (lesson profile.Lesson, found bool) {
	if len(t.tried) == mostTrials || t.exhausted {
		return profile.Lesson{}, false
	}
	hints := append(hintsFrom(cause), sizeHints(cause, sent.Size())...)
	if last := len(t.tried) - 1; last >= 0 {
		t.tried[last].doubtful = slices.Contains(hints, t.tried[last].hint)
	}
	if wire, found := t.wires.next(sent.Target, cause); found {
		hints = append(hints, hint{profile.WireFlag, string(wire)})
	}
	for _, hint := range hints {
		lesson := newLesson(sent.Target, sent.Prompt.Request, hint, cause)
		if t.changesRequest(sent, lesson) {
			t.begin(trial{hint: hint, lesson: lesson, cause: cause})
			return lesson, true
		}
	}
	return profile.Lesson{}, false
}

func (t *Trials) begin(next trial) {
	if next.hint.flag == profile.WireFlag {
		t.wires.moved(next.cause)
		// Success on another wire says nothing about what was tried on this one.
		for i := range t.tried {
			t.tried[i].doubtful = true
		}
	}
	t.tried = append(t.tried, next)
}

func (t *Trials) changesRequest(sent *upstream.Message, lesson profile.Lesson) bool {
	if slices.ContainsFunc(sent.Target.Lessons, func(known profile.Lesson) bool { return sameLesson(known, lesson) }) {
		return false
	}
	next := t.Encode(sent.Target.With(lesson))
	return next != nil && !next.SameBody(sent)
}
