package proxy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"patchbay/proxy/internal/confine"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/learn"
	"patchbay/proxy/internal/replay"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// asker makes a request's attempts on one model, and keeps what their refusals have taught.
type asker struct {
	exchange *exchange
	target   *upstream.Target
	trials   learn.Trials
	pictures pictures

	// question is that of the latest attempt, and sent its message, or nil if it was not sent.
	question question
	sent     *upstream.Message
}

func newAsker(x *exchange, target *upstream.Target) *asker {
	a := &asker{exchange: x, target: target, pictures: pictures{exchange: x}}
	a.trials = learn.Trials{
		Book: &x.server.memory.lessons,
		Encode: func(t *upstream.Target) *upstream.Message {
			message, _ := a.encode(t, func(record.NoteKind, string, ...any) {})
			return message
		},
		RejectSignatures: func(t *upstream.Target) bool { return x.server.memory.replay.Reject(t, a.question.request.Items) },
	}
	return a
}

// attempt sends the request once, streams the reply into out, and records what came of it.
func (a *asker) attempt(ctx context.Context, request *conv.Request, out *responses.Writer, searchSpent bool) upstream.Attempt {
	x, memory, target := a.exchange, a.exchange.server.memory, a.target
	a.question = question{request: request, caller: x.caller, quirks: &target.Profile, awaitsAnswer: awaitsAnswer(x.request.Items), searchSpent: searchSpent}
	a.pictures.describe(ctx, target, request)
	start, mark := time.Now(), out.Mark()
	var attempt upstream.Attempt
	a.sent, attempt = x.door.send(ctx, target, a.encode, out, upstream.Options{
		ClientHeader: x.header,
		SessionID:    func() string { return sessionID(x.config.Token, x.caller.Thread, request) },
		StallLimit:   x.config.stallLimit(),
		Capture:      x.capturer(ctx),
		OnPlanReply:  memory.planLimits.passTo(x.out),
		OnFirstOutput: func() {
			memory.health.Worked(target.Model, start)
			x.journal.FirstOutput()
		},
	})
	if a.sent == nil {
		return attempt
	}
	x.lastSent = a.sent
	if target.Profile.FullResponses {
		memory.replay.RememberOrigin(target, out.ItemsSince(mark))
	}
	// After several trials, an earlier refusal may say more than this one does.
	reported := a.trials.Review(a.sent, attempt.Failure)
	if attempt.Failure == nil {
		memory.health.Worked(target.Model, start)
		attempt.Failure = checkAnswer(a.question, attempt, out)
		reported = attempt.Failure
	}
	x.journal.AddAttempt(ctx, attempt.Record, attempt.Outcome, attempt.Failure)
	a.rememberPrompt(attempt)
	attempt.Failure = finalIfStillMalformed(reported, request, attempt)
	return attempt
}

// encode writes the latest question for a target. It asks no model.
func (a *asker) encode(t *upstream.Target, note conv.Noter) (*upstream.Message, *conv.Error) {
	x, request := a.exchange, *a.question.request
	request.Items = a.pictures.itemsFor(t, &request, note)
	confine.Apply(&request, x.door.permit, note)
	job := upstream.Job{
		Request:     &request,
		Role:        x.caller.Role,
		FromCodex:   x.caller.IsCodex,
		IsLite:      x.header.Get("X-Openai-Internal-Codex-Responses-Lite") != "",
		HasSearch:   x.config.Search != nil,
		SearchSpent: a.question.searchSpent,
		Replays:     func(item conv.Item) bool { return x.server.memory.replay.Allows(t, &request, item) },
		MarkAs:      replay.Mark(t, x.config.Gateways),
		Note:        note,
	}
	// Each model counts in its own way, so another's count says nothing.
	if thread := x.server.memory.threads.Of(x.caller); thread.Serving == t.Model.Slug {
		job.LastPrompt = upstream.PromptSize{Counted: thread.Counted, Estimated: thread.Estimated}
	}
	return upstream.Encode(t, job)
}

// rememberPrompt notes what the thread's next request is compared with: the prompt, its length and its model.
func (a *asker) rememberPrompt(attempt upstream.Attempt) {
	x, memory := a.exchange, a.exchange.server.memory
	// The prompts of side jobs such as titles and summaries are meant to differ.
	if role := x.caller.Role; role == record.Turn || role == record.SubAgent {
		x.journal.Record.CacheMiss = cmp.Or(x.journal.Record.CacheMiss, memory.prompts.Explain(x.caller.Thread, a.sent.Prompt, attempt.Record))
	}
	if attempt.Failure != nil {
		return
	}
	memory.threads.Update(x.caller, func(thread *threads.Thread) {
		thread.Serving = a.target.Model.Slug
		if x.caller.Role != record.Compaction {
			thread.Counted, thread.Estimated, thread.ToldToCompact = int(attempt.Outcome.Usage.Input), a.question.request.Tokens(), false
		}
	})
}

// mend changes the request as a refusal suggests, and reports whether there was anything to change.
func (a *asker) mend(ctx context.Context, refusal *conv.Error) bool {
	if a.sent == nil {
		return false
	}
	if lesson, found := a.trials.Next(a.sent, refusal); found {
		a.exchange.journal.Note(record.Retry, "tried again with %s = %s", lesson.Flag, lesson.Value)
		a.target = a.target.With(lesson)
		return true
	}
	if mended := a.pictures.leaveOutRefused(ctx, a.target, a.question.request, refusal); mended != nil {
		a.target = mended
		return true
	}
	return false
}

// learnWindow remembers a window that is smaller than the listed one, so that Codex compacts in time from now on.
func (a *asker) learnWindow(failure *conv.Error) {
	if failure.Fault != record.Overflow || failure.TooManyBytes {
		return
	}
	// The model is loaded now, so the server's list will tell its window. A lesson would outlast a change of it.
	if failure.Silent && a.target.Model.WindowUnconfirmed() {
		return
	}
	memory, shown := a.exchange.server.memory, failure.Window
	believed, known := a.target.Window()
	if tokens := memory.threads.Of(a.exchange.caller).Tokens(a.question.request.Tokens()); shown == 0 && tokens < believed && tokens > believed/4 {
		// The gateway named no limit, but the window is at most as long as this prompt.
		shown = tokens / 1000 * 1000
	}
	if shown >= smallestWindow && (shown < believed || !known) {
		memory.lessons.LearnWindow(a.target, a.question.request, shown, failure)
	}
}

// sessionID is stable for a thread and says nothing about it.
func sessionID(token, thread string, request *conv.Request) string {
	firstMessage := slices.IndexFunc(request.Items, func(item conv.Item) bool { return item.Kind == conv.UserItem && len(item.Parts) > 0 })
	if thread == "" && firstMessage >= 0 {
		thread = string(request.Items[firstMessage].Parts[0].Text)
	}
	return conv.Digest(token+thread, 32)
}
