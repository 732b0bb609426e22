package proxy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/journal"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// exchange is one request, from when it is read until it has had its one ending.
type exchange struct {
	server  *Server
	config  *Config
	journal *journal.Journal

	header  http.Header // the client's
	caller  route.Caller
	request *conv.Request
	out     *responses.Writer
	door    *door
	// lastSent lets a check see what the gateway was given.
	lastSent *upstream.Message
}

func (s *Server) newExchange(config *Config, role record.Kind) *exchange {
	started := record.Record{ID: s.lastID.Add(1), Start: time.Now(), Kind: role, State: record.Running}
	x := &exchange{server: s, config: config, caller: route.Caller{Role: role}, journal: &journal.Journal{Record: started, Observe: s.Observe}}
	x.door = &door{exchange: x}
	return x
}

// respond serves a client's request.
func (s *Server) respond(w http.ResponseWriter, r *http.Request, config *Config, compactEndpoint bool) {
	w.Header().Set("X-Models-Etag", config.Catalog.ETag())
	// Without this Codex counts old reasoning toward the window and compacts early.
	w.Header().Set("X-Reasoning-Included", "true")
	x := s.newExchange(config, record.Turn)
	request, failure := x.read(w, r)
	if failure != nil {
		x.journal.End(r.Context(), conv.Outcome{}, failure)
		responses.WriteError(w, failure)
		x.journal.Log(s.logger())
		return
	}
	if compactEndpoint {
		request.Compact, request.CompactEndpoint, request.Stream = true, true, false
	}
	x.header, x.caller = r.Header, route.Identify(r.Header, request)
	x.request, x.out = request, responses.NewWriter(w, request)
	if request.Stream {
		stop := x.out.KeepAlive(cmp.Or(config.Heartbeat, defaultHeartbeat))
		defer stop()
	}
	_ = x.run(r.Context()) // The client has been told.
}

func (x *exchange) read(w http.ResponseWriter, r *http.Request) (*conv.Request, *conv.Error) {
	body, failure := readBody(w, r)
	if failure != nil {
		return nil, failure
	}
	request, failure := responses.Read(body)
	if capture := x.capturer(r.Context()); capture != nil && failure == nil {
		capture("request", body)
	}
	return request, failure
}

// ask makes a request on Patchbay's own behalf, and returns the items of the answer.
func (x *exchange) ask(ctx context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
	asCodexAsks := rawjson.Value(`{"stream":true,"store":false,"include":["reasoning.encrypted_content"]}`)
	request.Fields = append(request.Fields, asCodexAsks.Object()...)
	x.request, x.out = request, responses.NewWriter(nil, request)
	failure := x.run(ctx)
	return x.out.ItemsSince(responses.Mark{}), failure
}

// run answers the request and gives it exactly one ending, even after a panic.
func (x *exchange) run(ctx context.Context) (failure *conv.Error) {
	x.journal.Request = x.request
	r := &x.journal.Record
	r.Kind, r.Thread, r.Requested = x.caller.Role, x.caller.Thread, conv.Clip(x.request.Model, conv.LongestName)
	var outcome conv.Outcome
	defer func() {
		if cause := recover(); cause != nil {
			x.server.logger().Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			failure = conv.Errorf(record.Refused, "Patchbay met an internal error in this request. Its log has the details.")
		}
		// The record comes first, so that whoever has the answer can also find it in the totals.
		x.journal.End(ctx, outcome, failure)
		if failure == nil {
			x.out.Finish(outcome)
			x.server.memory.threads.NoteAnswer(x.caller, x.out)
		} else {
			x.out.Fail(failure)
		}
		x.journal.Log(x.server.logger())
	}()
	outcome, failure = x.answer(ctx)
	return failure
}

func (x *exchange) answer(ctx context.Context) (conv.Outcome, *conv.Error) {
	switch {
	case x.request.Compact:
		return compactRemotely(ctx, x)
	case x.caller.Role == record.Compaction:
		return summariseForCodex(ctx, x)
	case x.caller.Job == route.MemoryExtraction:
		return extractMemory(ctx, x)
	}
	outcome, failure := newLoop(x, x.request, x.out).run(ctx)
	if failure != nil && failure.Fault == record.Overflow {
		return haveCodexCompact(x, failure)
	}
	return outcome, failure
}

func (x *exchange) notifier() notifier {
	return notifier{journal: x.journal, out: x.out, isCodex: x.caller.IsCodex}
}
