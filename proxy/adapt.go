package proxy

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// mostRetries bounds the lessons that one request may try.
const mostRetries = 6

// trial is a hint being tried, with the refusal that suggested it.
type trial struct {
	hint
	lesson profile.Lesson
	cause  *conv.Error
	// doubtful is set if the next refusal still suggested the hint.
	doubtful bool
}

// adapt makes attempts until one works or a refusal has nothing to teach. A
// lesson is kept only once it has been seen to help.
func (d *dialogue) adapt(ctx context.Context) (reply, *conv.Error) {
	o, failure := d.prepare(ctx, d.target)
	if failure != nil {
		return reply{}, failure
	}
	var trials []trial
	for {
		start := d.answer.Mark()
		got, failure := d.attempt(ctx, o)
		d.keepLessons(trials, failure)
		if d.target = o.target; failure == nil || len(trials) == mostRetries || ctx.Err() != nil || !d.answer.Rewind(start) {
			return got, mostTelling(trials, failure)
		}
		if refusesFormat(failure) && o.isLastFormat() {
			d.learn(d.lesson(o.target, hint{"structured_output", "none"}, failure))
			return got, errIncompatible()
		}
		hints := hintsFrom(failure)
		if last := len(trials) - 1; last >= 0 {
			trials[last].doubtful = slices.Contains(hints, trials[last].hint)
		}
		next, trial := d.nextTry(ctx, o, hints, failure)
		if next == nil {
			return got, mostTelling(trials, failure)
		}
		d.note(record.Retry, "tried again with %s = %s", trial.flag, trial.value)
		o, trials = next, append(trials, trial)
	}
}

// isLastFormat reports whether a schema has become json_object, with nothing else left to try.
func (o *outgoing) isLastFormat() bool {
	weakened := o.prompt.Request.Format.Type == "json_schema" && o.prompt.Format.Type == "json_object"
	return weakened && o.target.wire != profile.Anthropic && !o.target.probing
}

// nextTry finds the first hint that changes the request.
func (d *dialogue) nextTry(ctx context.Context, last *outgoing, hints []hint, cause *conv.Error) (*outgoing, trial) {
	if last.target.probing && (lacksEndpoint(cause) || isRefusal(cause)) {
		hints = append(hints, hint{profile.WireFlag, string(profile.Chat)})
	}
	if faultsAnImage(cause) {
		hints = append(hints, noImages)
	}
	for _, hint := range hints {
		lesson := d.lesson(last.target, hint, cause)
		if slices.ContainsFunc(last.target.lessons, func(known profile.Lesson) bool { return sameLesson(known, lesson) }) {
			continue
		}
		next, failure := d.prepare(ctx, last.target.with(lesson))
		if failure == nil && !slices.EqualFunc(next.body, last.body, bytes.Equal) {
			return next, trial{hint: hint, lesson: lesson, cause: cause}
		}
	}
	return nil, trial{}
}

func lacksEndpoint(failure *conv.Error) bool {
	return failure.Garbled || slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, failure.Status)
}

// keepLessons stores the lessons that an attempt has proved.
func (d *dialogue) keepLessons(trials []trial, failure *conv.Error) {
	for _, trial := range trials {
		proved := failure == nil && !trial.doubtful
		switch {
		case trial.flag == profile.WireFlag && lacksEndpoint(trial.cause):
			// A complaint about the request shows that Chat is there.
			proved = failure == nil || isRefusal(failure) || failure.Fault == record.Overflow
		case trial.flag == profile.WireFlag, trial.hint == noImages:
			// One bad image says nothing about the model or the server.
			proved = proved && !faultsAnImage(trial.cause)
		case trial.flag == "drop_signatures":
			// Nor is one stale signature a reason to give up on a model's later ones.
			proved = proved && d.spoil(d.target)
		}
		if proved {
			d.learn(trial.lesson)
		}
	}
}

// mostTelling prefers a Responses server's own complaint to its lack of a Chat endpoint.
func mostTelling(trials []trial, failure *conv.Error) *conv.Error {
	for _, trial := range trials {
		if failure != nil && trial.flag == profile.WireFlag && lacksEndpoint(failure) && !lacksEndpoint(trial.cause) {
			return trial.cause
		}
	}
	return failure
}
