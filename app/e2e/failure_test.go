package e2e

import (
	"net/http"
	"testing"

	"patchbay/proxy/proxytest"
)

func TestPermanentErrorIsShownOnce(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		failures := []struct {
			reply *proxytest.Error
			shown string
		}{
			{&proxytest.Error{Message: "Your region is not served."}, "Your region is not served"},
			{proxytest.BadKey(), "key"},
			{proxytest.Quota(), map[bool]string{false: "current quota", true: "credit balance"}[up == anthropicUpstream]},
		}
		var replies []proxytest.Reply
		for _, failure := range failures {
			replies = append(replies, proxytest.Reply{Error: failure.reply})
		}
		s := scene{upstream: up, script: proxytest.InOrder(replies...)}.start(t)

		for i, failure := range failures {
			done := s.attempt("Hello")
			wantIn(t, "failure", done.failure, "acme", failure.shown)
			wantEqual(t, "errors shown", len(done.errors), 1)
			wantEqual(t, "requests", len(s.gateway.Requests()), i+1)
		}
	})
}

func TestOutageCausesNoRetryStorm(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream, script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Outage()})}.start(t)

	for _, limit := range []string{"3s", "off"} {
		s.run("set", "wait_limit", limit)
		s.apply("model", "add", "acme/"+limit) // Once the proxy lists this model, it has the limit too.
		before := len(s.gateway.Requests())
		done := s.attempt("Hello")
		wantIn(t, "failure", done.failure, "acme", "temporarily unavailable")
		wantEqual(t, "Codex retried with wait_limit "+limit, len(done.errors) > 1, limit == "off")
		// Left to itself, Codex answers a 503 with 30 requests.
		if requests := len(s.gateway.Requests()) - before; requests < 2 || requests > 12 {
			t.Errorf("the gateway got %d requests, want a few retries", requests)
		}
	}
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	limited := proxytest.Reply{Error: proxytest.RateLimit(), Header: http.Header{"Retry-After": {"1"}}}
	s := scene{upstream: chatUpstream, script: proxytest.InOrder(limited, limited, saying("Through."))}.start(t)

	wantEqual(t, "answer", s.exec("Hello").answer(), "Through.")
	wantIn(t, "activity", s.run("activity", "--json"), "waited for acme", "Rate limit reached")
}

func TestUnfinishedAnswerIsShownAndNotPaidForAgain(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, script: proxytest.InOrder(
			proxytest.Reply{Text: "Half an ans", Finish: proxytest.Length}, proxytest.Reply{Text: "Here is how", Finish: proxytest.Filtered},
		)}.start(t)

		capped := s.attempt("Hello")
		wantEqual(t, "text", capped.answer(), "Half an ans")
		wantIn(t, "failure", capped.failure, "max_output_tokens")
		wantIn(t, "failure", s.attempt("Hello").failure, "filter")
		wantEqual(t, "requests", len(s.gateway.Requests()), 2)
	})
}

func TestCutStreamIsRetriedAndItsCallNeverRuns(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		cut := shell("echo ran > cut.txt")
		cut.Break = proxytest.Cut
		s := scene{upstream: up, script: proxytest.InOrder(cut, saying("Second try."))}.start(t)

		done := s.attempt(unconfined, "Hello")

		wantEqual(t, "answer", done.answer(), "Second try.")
		wantEqual(t, "failure", done.failure, "")
		wantEqual(t, "file of the unfinished call", s.read("cut.txt"), "")
	})
}

func TestBrokenArgumentsDoNotKillTheThread(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, script: proxytest.InOrder(proxytest.Calling("exec_command", `{"cmd":"ls /sr`), saying("Recovered."))}.start(t)

		wantEqual(t, "answer", s.attempt(unconfined, "Hello").answer(), "Recovered.")
	})
}

func TestFailoverKeepsTheThread(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	primary := h.addUpstream("primary", anthropicUpstream, &proxytest.Gateway{Script: proxytest.InOrder(
		thinking("Primary's thought.", shell("echo from-turn-one")), saying("One."), proxytest.Reply{Error: proxytest.Outage()},
	)})
	spare := h.addUpstream("spare", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(shell("echo two > two.txt"), saying("Two."))})
	h.run("model", "set", "primary/coder", "fallback", "spare/coder")
	h.serve()
	open := h.configureCodex(currentCodex).startAppServer().openThread()

	open.expect("One.", "First question")
	wantEqual(t, "requests to the spare while all is well", len(spare.Requests()), 0)
	open.expect("Two.", "Second question")

	wantEqual(t, "file", h.read("two.txt"), "two\n")
	wantIn(t, "history at the spare", string(spare.Last().Body), "First question", "from-turn-one", "One.", "Second question")
	wantEqual(t, "requests to the failed gateway, which cools down", len(primary.Requests()), 3)
}
