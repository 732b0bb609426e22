// Package journal keeps the record of one request, and reports it as it changes.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const mostNotes = 50

// Journal is used by one goroutine at a time.
type Journal struct {
	Record record.Record
	// Observe gets a copy of the record at each change, unless it is nil.
	Observe func(record.Record)
	// Request is searched for text that an error quotes, unless it is nil.
	Request *conv.Request

	quotes       []string
	lastSearched string // A request that waits meets the same error many times.
}

// Note records a repair, a drop or the like, once. It is a conv.Noter.
func (j *Journal) Note(kind record.NoteKind, format string, args ...any) {
	if len(j.Record.Notes) >= mostNotes {
		return
	}
	note := record.Note{Kind: kind, Text: conv.Clip(j.withoutQuotes(fmt.Sprintf(format, args...)), conv.LongestMessage)}
	if !slices.Contains(j.Record.Notes, note) {
		j.Record.Notes = append(j.Record.Notes, note)
	}
}

// Publish reports the record as it is now.
func (j *Journal) Publish() {
	if j.Observe != nil {
		snapshot := j.Record
		snapshot.Notes, snapshot.Attempts = slices.Clip(snapshot.Notes), slices.Clip(snapshot.Attempts)
		j.Observe(snapshot)
	}
}

// FirstOutput records that the answer has begun.
func (j *Journal) FirstOutput() {
	if j.Record.FirstToken == 0 {
		j.Record.FirstToken = time.Since(j.Record.Start)
		j.Publish()
	}
}

// AddAttempt records how an attempt ended, and adds its tokens to the request's.
func (j *Journal) AddAttempt(ctx context.Context, attempt record.Attempt, outcome conv.Outcome, failure *conv.Error) {
	attempt.State = stateOf(ctx, outcome, failure)
	if attempt.State == record.Failed {
		j.findQuotes(failure.Message)
		attempt.Fault, attempt.Error = failure.Fault, j.withoutQuotes(failure.WithStatus())
		j.Note(record.Upstream, "%s: %s", attempt.Gateway, attempt.Error)
	}
	j.Record.Attempts = append(j.Record.Attempts, attempt)
	j.Record.Usage = record.Sum(j.Record.Usage, attempt.Usage)
}

// End records how the request ended.
func (j *Journal) End(ctx context.Context, outcome conv.Outcome, failure *conv.Error) {
	r := &j.Record
	r.Duration, r.State, r.Waiting = time.Since(r.Start), stateOf(ctx, outcome, failure), nil
	if r.State == record.Failed {
		r.Fault, r.Error = failure.Fault, conv.Clip(j.withoutQuotes(failure.Message), 2*conv.LongestMessage)
	}
	j.Publish()
}

func stateOf(ctx context.Context, outcome conv.Outcome, failure *conv.Error) record.State {
	switch {
	case failure != nil && ctx.Err() != nil:
		return record.Cancelled
	case failure != nil:
		return record.Failed
	case outcome.Finish.Complete():
		return record.Completed
	}
	return record.Incomplete
}

// Log writes one line about the finished request.
func (j *Journal) Log(log *slog.Logger) {
	r := &j.Record
	attrs := []slog.Attr{
		slog.Uint64("id", r.ID), slog.String("kind", string(r.Kind)), slog.String("requested", r.Requested),
		slog.String("gateway", r.Gateway), slog.String("model", r.Model), slog.String("wire", r.Wire),
		slog.String("state", string(r.State)), slog.Duration("took", r.Duration.Round(time.Millisecond)),
	}
	level := slog.LevelInfo
	if r.State == record.Failed {
		level, attrs = slog.LevelWarn, append(attrs, slog.String("error", r.Error))
	}
	for _, note := range r.Notes {
		attrs = append(attrs, slog.String(string(note.Kind), note.Text))
	}
	log.LogAttrs(context.Background(), level, "request", attrs...)
}
