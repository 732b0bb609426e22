package proxy

import (
	"context"
	"slices"
	"time"

	"patchbay/proxy/internal/confine"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/replay"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/internal/websearch"
	"patchbay/proxy/record"
)

// attempt sends the request to the target once, and records what came of it.
// The message is nil if none was sent.
func (l *loop) attempt(ctx context.Context) (*upstream.Message, upstream.Attempt) {
	x, target := l.exchange, l.target
	l.descriptions = l.describeImages(ctx)
	start, mark := time.Now(), l.out.Mark()
	sent, attempt := l.send(ctx, upstream.Options{
		ClientHeader: x.header,
		SessionID:    l.sessionID,
		StallLimit:   x.config.stallLimit(),
		Capture:      x.capturer(ctx),
		OnPlanReply:  x.passPlanHeader,
		OnFirstOutput: func() {
			x.server.memory.health.Worked(target.Model, start)
			x.journal.FirstOutput()
		},
	})
	if sent == nil {
		return nil, attempt
	}
	if target.Profile.FullResponses {
		x.server.memory.replay.RememberOrigin(target, l.out.ItemsSince(mark))
	}
	reported := l.trials.Review(sent, attempt.Failure)
	if attempt.Failure == nil {
		x.server.memory.health.Worked(target.Model, start)
		attempt.Failure = l.checkAnswer(attempt)
		reported = attempt.Failure
	}
	x.journal.AddAttempt(ctx, attempt.Record, attempt.Outcome, attempt.Failure)
	l.explainCacheMiss(sent, attempt.Record)
	attempt.Failure = reported
	return sent, attempt
}

// encode writes the request for a target.
func (l *loop) encode(t *upstream.Target, note conv.Noter) (*upstream.Message, *conv.Error) {
	x, request := l.exchange, *l.request
	request.Items = l.itemsFor(t, note)
	confine.Apply(&request, x.permit, note)
	return upstream.Encode(t, upstream.Job{
		Request:     &request,
		Role:        x.caller.Role,
		FromCodex:   x.caller.IsCodex,
		IsLite:      x.header.Get("X-Openai-Internal-Codex-Responses-Lite") != "",
		HasSearch:   x.config.Search != nil,
		SearchSpent: l.searchRounds == websearch.MostRounds,
		Replays:     func(item conv.Item) bool { return x.server.memory.replay.Allows(t, &request, item) },
		LastPrompt:  l.lastPrompt(t),
		MarkAs:      replay.Mark(t, x.config.Gateways),
		Note:        note,
	})
}

// lastPrompt is zero after a change of model, since each counts in its own way.
func (l *loop) lastPrompt(t *upstream.Target) upstream.PromptSize {
	thread := l.exchange.server.memory.threads.Of(l.exchange.caller)
	if thread.Serving != t.Model.Slug {
		return upstream.PromptSize{}
	}
	return upstream.PromptSize{Counted: thread.Counted, Estimated: thread.Estimated}
}

// encodeForTrial shows what a lesson would change, without a note or a request to the vision model.
func (l *loop) encodeForTrial(t *upstream.Target) *upstream.Message {
	message, _ := l.encode(t, func(record.NoteKind, string, ...any) {})
	return message
}

// sessionID is stable for a thread and says nothing about it.
func (l *loop) sessionID() string {
	identity := l.exchange.caller.Thread
	firstMessage := slices.IndexFunc(l.request.Items, func(item conv.Item) bool { return item.Kind == conv.UserItem && len(item.Parts) > 0 })
	if identity == "" && firstMessage >= 0 {
		identity = string(l.request.Items[firstMessage].Parts[0].Text)
	}
	return conv.Digest(l.exchange.config.Token+identity, 32)
}
