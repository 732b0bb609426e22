package scenario

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

func withFallback(t *testing.T, r *rig, replies ...proxytest.Reply) *proxytest.Gateway {
	spare := &proxytest.Gateway{Script: proxytest.InOrder(replies...)}
	r.edit(catalog.Edits{"fallback": "spare/coder"}, anthropicWire.start(t, "spare", spare))
	return spare
}

func TestFailoverOnPassingFaults(t *testing.T) {
	for name, reply := range map[string]proxytest.Reply{
		"outage": {Error: proxytest.Outage()}, "rate limit": {Error: proxytest.RateLimit()}, "quota": {Error: proxytest.Quota()},
		"error in the stream": {StreamError: proxytest.Outage()}, "cut": {Break: proxytest.Cut},
	} {
		t.Run(name, func(t *testing.T) {
			everyWay(t, func(t *testing.T, start starter) {
				r := start(reply)
				withFallback(t, r, proxytest.Reply{Text: "spare"})
				journal := r.watch()
				for _, key := range []string{"one", "another"} {
					wantEqual(t, "text", r.complete(request{CacheKey: key, Input: asking("hi").Input}).textOf("message"), "spare")
				}
				wantEqual(t, "requests to the cooling gateway", len(r.gateway.Requests()), 1)
				wantEqual(t, "record", journal.last().Gateway+" for "+journal.last().FallbackFor, "spare for acme/coder")
			})
		})
	}
}

func TestNoFailoverAfterOutputOrForTheRequestsOwnFaults(t *testing.T) {
	for _, reply := range []proxytest.Reply{{Text: "Half an", Break: proxytest.Cut}, {Error: proxytest.BadKey()}, {Error: proxytest.Overflow(9, 1)}, refusing(400, "No.")} {
		r := chatWire.playing(t, reply)
		spare := withFallback(t, r, proxytest.Reply{Text: "spare"})
		wantEqual(t, "status", r.ask(asking("hi")).Status, "failed")
		wantEqual(t, "requests to the fallback", len(spare.Requests()), 0)
	}
}

func TestNoFailoverToAnUnlistedGateway(t *testing.T) {
	r, other := chatWire.playing(t, proxytest.Reply{Error: proxytest.Outage()}), &proxytest.Gateway{}
	r.edit(nil, chatWire.start(t, "other", other))
	wantEqual(t, "status", r.ask(asking("hi")).Status, "failed")
	wantEqual(t, "requests", len(other.Requests()), 0)
}

func TestThreadGoesHomeOnceThePrimaryIsWell(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Error: proxytest.Outage()}, proxytest.Reply{Text: "first choice"})
	withFallback(t, r, proxytest.Reply{Text: "spare"})
	r.complete(asking("hi"))
	// A request to a model without fallbacks finds that the gateway is back.
	r.complete(request{Model: "acme/other", CacheKey: "probe", Input: asking("hi").Input})
	wantEqual(t, "the old thread", r.complete(asking("hi")).textOf("message"), "first choice")
	wantEqual(t, "a new thread", r.complete(request{CacheKey: "new", Input: asking("hi").Input}).textOf("message"), "first choice")
}

func TestEveryCauseIsReportedWhenAllFail(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Error: proxytest.Quota()})
	withFallback(t, r, proxytest.Reply{Error: proxytest.Outage()})
	got := r.ask(asking("hi"))
	wantIn(t, "error", got.Error.Code+got.Error.Message, "server_error", `"acme"`, "quota", `"spare"`)
}

func TestRetryAfter(t *testing.T) {
	limited := func(seconds string) proxytest.Reply {
		return proxytest.Reply{Error: proxytest.RateLimit(), Header: http.Header{"Retry-After": {seconds}}}
	}
	r := chatWire.playing(t, limited("0.01"), proxytest.Reply{Text: "ok"}, limited("30"))
	r.complete(asking("hi"))
	wantIn(t, "a long wait", r.ask(asking("hi")).Error.Message, "try again in 30s")
	wantEqual(t, "requests", len(r.gateway.Requests()), 3)
}

// askAsCodex returns the last event of the answer to a turn of Codex, and the notices before it.
func askAsCodex(t *testing.T, r *rig) (ending, notices string) {
	events := rawEvents(t, r, `{"model":"patchbay","stream":true,"input":"hi"}`, "X-Codex-Turn-Metadata", "{}", "Thread-Id", "one")
	for _, event := range events {
		if string(event["type"]) == `"response.reasoning_summary_text.delta"` {
			notices += string(event["delta"])
		}
	}
	return string(events[len(events)-1]["response"]), notices
}

func TestAnyFailureOfAFallbackLeadsBackToThePrimary(t *testing.T) {
	for name, fault := range map[string]*proxytest.Error{
		"overflow": proxytest.Overflow(9, 1), "bad key": proxytest.BadKey(), "quota": proxytest.Quota(), "outage": proxytest.Outage(), "refusal": {Message: "No."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := chatWire.playing(t, proxytest.Reply{Error: proxytest.Outage()}, proxytest.Reply{Text: "From home."})
			withFallback(t, r, proxytest.Reply{Error: fault})
			ending, notices := askAsCodex(t, r)
			wantIn(t, "answer", ending, `"status":"completed"`, "From home.")
			wantIn(t, "notices", notices, "Using the fallback spare/coder", "Asking acme/coder")
			wantNotIn(t, "answer", ending, "fallback")
		})
	}
}

func TestModelThatKeepsAnsweringNothingIsGivenUpOnForGood(t *testing.T) {
	t.Parallel()
	r := chatWire.playing(t, sse("[DONE]"))
	ending, _ := askAsCodex(t, r)
	wantIn(t, "answer", ending, "invalid_prompt", "empty")
	wantEqual(t, "requests", len(r.gateway.Requests()), 6)
}

func TestCancelledStreamCountsItsTokens(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: strings.Repeat("word", 100), ChunkSize: 400, Break: proxytest.Stall})
	ended := make(chan record.Record, 1)
	r.server.Observe = func(rec record.Record) {
		if rec.State != record.Running {
			ended <- rec
		}
	}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	r.onEvent = func(e event) {
		if e.Type == "response.output_text.delta" {
			hangUp()
		}
	}
	_, _ = r.post(ctx, "/responses", asking(strings.Repeat("word", 1000)))
	got := <-ended
	want := record.Usage{Input: 1004, Output: 100, Estimated: true, CacheUnknown: true, ReasoningUnknown: true}
	wantEqual(t, "state", got.State, record.Cancelled)
	wantEqual(t, "usage", *got.Attempts[0].Usage, want)
}
