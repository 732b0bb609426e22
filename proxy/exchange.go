package proxy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/record"
)

// exchange is one request on its way. Its path is run, then route, failOver,
// serve, converse, adapt and attempt.
type exchange struct {
	server *Server
	config *Config
	header http.Header // the client's
	// compactEndpoint is set for /responses/compact.
	compactEndpoint bool

	request *conv.Request
	out     *responses.Writer
	record  record.Record
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, config *Config, compactEndpoint bool) {
	w.Header().Set("X-Models-Etag", config.Catalog.ETag())
	// Without this Codex counts old reasoning toward the window and compacts early.
	w.Header().Set("X-Reasoning-Included", "true")
	x := s.newExchange(config, record.Turn)
	x.header, x.compactEndpoint = r.Header, compactEndpoint
	if failure := x.read(w, r); failure != nil {
		x.conclude(r.Context(), conv.Outcome{}, failure, func() { responses.WriteError(w, failure) })
		return
	}
	x.record.Kind, x.out = x.kind(), responses.NewWriter(w, x.request)
	if x.request.Stream {
		defer x.beat()()
	}
	_ = x.run(r.Context(), x.route) // the client has been told
}

func (s *Server) newExchange(config *Config, kind record.Kind) *exchange {
	return &exchange{server: s, config: config, record: record.Record{ID: s.lastID.Add(1), Start: time.Now(), Kind: kind, State: record.Running}}
}

func (x *exchange) read(w http.ResponseWriter, r *http.Request) *conv.Error {
	body, failure := x.readBody(w, r)
	if failure != nil {
		return failure
	}
	if x.request, failure = responses.Read(body); failure != nil {
		return failure
	}
	if x.compactEndpoint {
		x.request.Compact, x.request.Stream = true, false
	}
	x.capture(r.Context(), "request", body)
	return nil
}

// ask makes a request on Patchbay's own behalf, of one model, and returns the items of the answer.
func (x *exchange) ask(ctx context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
	asCodexAsks := rawjson.Value(`{"stream":true,"store":false,"include":["reasoning.encrypted_content"]}`)
	request.Fields = append(request.Fields, asCodexAsks.Object()...)
	x.request, x.out = request, responses.NewWriter(nil, request)
	failure := x.run(ctx, func(ctx context.Context) (conv.Outcome, *conv.Error) {
		model, _, err := x.config.Catalog.Resolve(request.Model)
		if err != nil {
			return conv.Outcome{}, unroutable(err)
		}
		return x.serve(ctx, model)
	})
	return responses.ReadItems(x.out.Output()), failure
}

// run gives the request exactly one ending, whatever answer does.
func (x *exchange) run(ctx context.Context, answer func(context.Context) (conv.Outcome, *conv.Error)) (failure *conv.Error) {
	x.record.Requested = clip(x.request.Model, longestNote)
	var outcome conv.Outcome
	defer func() {
		if cause := recover(); cause != nil {
			x.server.logger().Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			failure = conv.Errorf(record.Refused, "Patchbay met an internal error in this request. Its log has the details.")
		}
		x.conclude(ctx, outcome, failure, func() {
			if outcome.Usage = x.record.Usage; failure == nil {
				x.out.Finish(outcome)
			} else {
				x.out.Fail(failure)
			}
		})
	}()
	outcome, failure = answer(ctx)
	return failure
}

// beat keeps the stream alive while a model thinks, until stop is called.
func (x *exchange) beat() (stop func()) {
	ticker, done := time.NewTicker(cmp.Or(x.config.Heartbeat, defaultHeartbeat)), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				x.out.Heartbeat()
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(done)
	}
}
