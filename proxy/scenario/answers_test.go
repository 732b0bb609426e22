package scenario

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"patchbay/proxy/proxytest"
)

const awkwardText = "Grüße, 世界 🎉 \"quoted\" \\ <b>\ttab\r\ndata: [DONE]\n\n"

func TestTextReasoningAndUsage(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		reply := proxytest.Reply{Reasoning: "Hm, " + awkwardText, Text: awkwardText, ChunkSize: 1, Usage: &proxytest.Usage{Input: 900, Cached: 500, CacheWrite: 100, Output: 70}}
		got := start(reply).complete(asking("Hello"))

		wantEqual(t, "text", got.textOf("message"), reply.Text)
		wantEqual(t, "reasoning", got.textOf("reasoning"), reply.Reasoning)
		wantEqual(t, "input, cached, output and total tokens",
			[4]int{got.Usage.Input, got.Usage.InputDetails.Cached, got.Usage.Output, got.Usage.Total}, [4]int{900, 500, 70, 970})
	})
}

func TestOutputCapIsIncomplete(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		got := start(proxytest.Reply{Text: "Half an ans", Finish: proxytest.Length}).ask(asking("Hello"))

		wantEqual(t, "status", got.Status, "incomplete")
		wantEqual(t, "reason", got.Incomplete.Reason, "max_output_tokens")
		wantEqual(t, "text", got.textOf("message"), "Half an ans")
	})
}

func TestFilteredAnswerIsNoSuccess(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		if got := start(proxytest.Reply{Text: "Here is", Finish: proxytest.Filtered}).ask(asking("Hello")); got.Status == "completed" {
			t.Error("the answer completed")
		}
	})
}

func TestWholeReplyToAStreamingRequest(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		req := asking("Hello")
		req.Tools = codexTools(t)
		got := start(proxytest.Reply{Whole: true, Text: "Looking.", Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}}}).complete(req)

		wantEqual(t, "text", got.textOf("message"), "Looking.")
		wantEqual(t, "arguments", got.textOf("function_call"), `{"cmd":"ls"}`)
	})
}

func TestTextArrivesBeforeTheAnswerEnds(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		seen := make(chan struct{})
		r, release := start(proxytest.Reply{Text: "Early words", Hold: seen}), sync.OnceFunc(func() { close(seen) })
		r.http.Timeout = time.Minute
		r.onEvent = func(e event) {
			if e.Type == "response.output_text.delta" {
				release()
			}
		}
		wantEqual(t, "text", r.complete(asking("Hello")).textOf("message"), "Early words")
	})
}

func TestHeartbeatsWhileTheModelIsSilent(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		heard, beats := make(chan struct{}), 0
		r := start(proxytest.Reply{Text: "Late", Hold: heard})
		config := *r.config
		config.Heartbeat = 5 * time.Millisecond
		r.server.SetConfig(&config)
		r.http.Timeout = time.Minute
		r.onEvent = func(e event) {
			if e.Type == "response.in_progress" {
				beats++
				if beats == 4 {
					close(heard)
				}
			}
		}
		wantEqual(t, "text", r.complete(asking("Hello")).textOf("message"), "Late")
	})
}

func TestBrokenAnswerNeverCompletes(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		for name, reply := range map[string]proxytest.Reply{
			"cut":      {Text: "Three deltas, then", Break: proxytest.Cut},
			"reset":    {Text: "Three deltas, then", Break: proxytest.Reset},
			"garbage":  {Text: "Three deltas, then", Break: proxytest.Garbage},
			"stall":    {Text: "Three deltas, then", Break: proxytest.Stall},
			"error":    {Text: "Three deltas, then", StreamError: proxytest.Outage()},
			"web page": {Raw: "<html>Sign in to the hotel network</html>", Header: http.Header{"Content-Type": {"text/html"}}},
			"empty":    {},
		} {
			r := start(reply)
			config := *r.config
			config.StallLimit = 200 * time.Millisecond
			r.server.SetConfig(&config)

			got := r.ask(asking("Hello"))
			if got.Status != "failed" && got.httpStatus == http.StatusOK {
				t.Errorf("%s: the status is %q", name, got.Status)
			}
			wantIn(t, name, got.Error.Message, "acme")
		}
	})
}

func TestErrorsTakeTheShapeThatTheClientActsOn(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		for _, c := range []struct {
			name   string
			reply  proxytest.Reply
			code   string // for Codex, which streams
			status int    // for a plain client
		}{
			{"refusal", proxytest.Reply{Error: &proxytest.Error{Message: "No."}}, "invalid_prompt", http.StatusBadRequest},
			{"bad key", proxytest.Reply{Error: proxytest.BadKey()}, "invalid_prompt", http.StatusUnauthorized},
			{"overflow", proxytest.Reply{Error: proxytest.Overflow(9000, 8000)}, "context_length_exceeded", http.StatusBadRequest},
			{"overflow in the stream", proxytest.Reply{StreamError: proxytest.Overflow(9000, 8000)}, "context_length_exceeded", http.StatusBadRequest},
			{"rate limit", proxytest.Reply{Error: proxytest.RateLimit(), Header: http.Header{"Retry-After": {"120"}}}, "rate_limit_exceeded", http.StatusTooManyRequests},
		} {
			r := start(c.reply)
			got := r.ask(asking("Hello"))

			if r.stream {
				wantEqual(t, c.name, got.Error.Code, c.code)
			} else {
				wantEqual(t, c.name, got.httpStatus, c.status)
			}
			wantIn(t, c.name, got.Error.Message, "acme")
			wantEqual(t, c.name+": requests", len(r.gateway.Requests()), 1)
		}
	})
}

func TestHangingUpCancelsTheGatewayRequest(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Text: "A long story", Break: proxytest.Endless})
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		r.onEvent = func(e event) {
			if e.Delta != "" {
				hangUp()
			}
		}
		if _, err := r.post(ctx, "/responses", asking("Hello")); err == nil {
			t.Fatal("the stream ended by itself")
		}
		select {
		case <-r.gateway.Last().Done:
		case <-time.After(time.Minute):
			t.Error("the gateway is still streaming")
		}
	})
}
