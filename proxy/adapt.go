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

// trial is a lesson being tried, with the refusal that suggested it.
type trial struct {
	lesson profile.Lesson
	cause  *conv.Error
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
		if refusesFormat(failure) && o.prompt.Format.Type == "json_object" && o.target.wire != profile.Anthropic && !o.target.probing {
			d.learn(d.lesson(o.target, hint{"structured_output", "none"}, failure))
			return got, errIncompatible()
		}
		next, lesson := d.nextTry(ctx, o, failure)
		if next == nil {
			return got, mostTelling(trials, failure)
		}
		d.note(record.Retry, "tried again with %s = %s", lesson.Flag, lesson.Value)
		o, trials = next, append(trials, trial{lesson, failure})
	}
}

// nextTry finds the first lesson that the refusal suggests and that changes the request.
func (d *dialogue) nextTry(ctx context.Context, last *outgoing, failure *conv.Error) (*outgoing, profile.Lesson) {
	hints := hintsFrom(failure)
	if last.target.probing && (lacksEndpoint(failure) || isRefusal(failure)) {
		hints = append(hints, hint{profile.WireFlag, string(profile.Chat)})
	}
	for _, hint := range hints {
		lesson := d.lesson(last.target, hint, failure)
		if slices.ContainsFunc(last.target.lessons, func(known profile.Lesson) bool { return sameLesson(known, lesson) }) {
			continue
		}
		next, failure := d.prepare(ctx, last.target.with(lesson))
		if failure == nil && !bytes.Equal(next.body, last.body) {
			return next, lesson
		}
	}
	return nil, profile.Lesson{}
}

func lacksEndpoint(failure *conv.Error) bool {
	return failure.Garbled || slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, failure.Status)
}

// keepLessons stores the lessons that an attempt has proved.
func (d *dialogue) keepLessons(trials []trial, failure *conv.Error) {
	for _, trial := range trials {
		proved := failure == nil
		if trial.lesson.Flag == profile.WireFlag && lacksEndpoint(trial.cause) {
			// A complaint about the request shows that Chat is there.
			proved = proved || isRefusal(failure) || failure.Fault == record.Overflow
		}
		// One stale signature is no reason to give up on a model's later ones.
		if proved && (trial.lesson.Flag != "drop_signatures" || d.spoil(d.target)) {
			d.learn(trial.lesson)
		}
	}
}

// mostTelling prefers a Responses server's own complaint to its lack of a Chat endpoint.
func mostTelling(trials []trial, failure *conv.Error) *conv.Error {
	for _, trial := range trials {
		if failure != nil && trial.lesson.Flag == profile.WireFlag && lacksEndpoint(failure) && !lacksEndpoint(trial.cause) {
			return trial.cause
		}
	}
	return failure
}
