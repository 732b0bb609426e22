package proxy

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const (
	mostNotes      = 50
	longestNote    = 300
	longestMessage = 1000
)

// clip makes outside text fit for one line of a log or terminal.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}

func (x *exchange) note(kind record.NoteKind, format string, args ...any) {
	if len(x.record.Notes) >= mostNotes {
		return
	}
	note := record.Note{Kind: kind, Text: clip(fmt.Sprintf(format, args...), longestMessage)}
	if !slices.Contains(x.record.Notes, note) {
		x.record.Notes = append(x.record.Notes, note)
	}
}

func (x *exchange) count(usage *record.Usage) {
	if usage == nil {
		return
	}
	total := *usage
	if x.record.Usage != nil {
		total.Add(*x.record.Usage)
	}
	x.record.Usage = &total
}

func (x *exchange) publish() {
	if x.server.Observe != nil {
		snapshot := x.record
		snapshot.Notes = slices.Clip(snapshot.Notes)
		x.server.Observe(snapshot)
	}
}

// conclude records how the request ended. It does so before tell answers the
// client, so that whoever has the answer can also find it in the totals.
func (x *exchange) conclude(ctx context.Context, outcome conv.Outcome, failure *conv.Error, tell func()) {
	r := &x.record
	r.Duration = time.Since(r.Start)
	switch {
	case failure != nil && ctx.Err() != nil:
		r.State = record.Cancelled
	case failure != nil:
		r.State, r.Fault, r.Error = record.Failed, failure.Fault, clip(failure.Message, 2*longestMessage)
	case outcome.Finish.Complete():
		r.State = record.Completed
	default:
		r.State = record.Incomplete
	}
	x.publish()
	tell()
	x.log()
}

func (x *exchange) log() {
	r := &x.record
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
	x.server.logger().LogAttrs(context.Background(), level, "request", attrs...)
}

func (s *Server) logger() *slog.Logger {
	if s.Log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return s.Log
}

func (x *exchange) capturing() bool {
	return x.server.Capture != nil && x.record.Start.Before(x.config.CaptureUntil)
}

// capture hides every key that Patchbay holds, since a prompt may quote any of them.
func (x *exchange) capture(ctx context.Context, part string, body ...[]byte) {
	if !x.capturing() {
		return
	}
	text := gateway.Hide(string(slices.Concat(body...)), x.config.Token)
	for _, g := range x.config.Gateways {
		text = g.Redact(ctx, text)
	}
	if search := x.config.Search; search != nil && search.Key != nil {
		key, _ := search.Key(ctx) // a key that cannot be read cannot be hidden, and was never sent
		text = gateway.Hide(text, key)
	}
	x.server.Capture(x.record.ID, part, []byte(text))
}

// captureBuffer keeps the start of a reply that may never end.
type captureBuffer []byte

func (b *captureBuffer) Write(data []byte) (int, error) {
	if len(*b) < maxAnswer {
		*b = append(*b, data...)
	}
	return len(data), nil
}
