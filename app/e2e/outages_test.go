package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/proxy/proxytest"
)

// twoSteps is a task of two commands, each of which leaves a line in steps.txt.
func twoSteps(r *proxytest.Request) proxytest.Reply {
	if done := len(r.Results()); done < 2 {
		return shell(fmt.Sprintf("echo %d >> steps.txt", done+1))
	}
	return saying("Finished.")
}

func (c *codex) finishTwoSteps() {
	c.t.Helper()
	wantEqual(c.t, "answer", c.exec(unconfined, "Do the task").answer(), "Finished.")
	wantEqual(c.t, "steps", c.read("steps.txt"), "1\n2\n")
}

// failingOnce plays a script, but meets its second request with a fault.
func failingOnce(script proxytest.Script, fault proxytest.Reply) proxytest.Script {
	var requests atomic.Int64
	return func(r *proxytest.Request) proxytest.Reply {
		if requests.Add(1) == 2 {
			return fault
		}
		return script(r)
	}
}

func errorReply(status int, body string, header ...string) proxytest.Reply {
	reply := proxytest.Reply{Error: &proxytest.Error{Status: status, Body: body}}
	if len(header) > 0 {
		reply.Header = http.Header{header[0]: {header[1]}}
	}
	return reply
}

// The waits are as long as they are in life, so the cases run side by side, outside the limit on parallel tests.
func TestTaskOutlastsPassingFaults(t *testing.T) {
	t.Parallel()
	var cases sync.WaitGroup
	defer cases.Wait()
	cases.Go(func() { t.Run("connections refused for a minute", testRefusedConnections) })
	for name, test := range map[string]struct {
		fault proxytest.Reply
		wait  time.Duration
	}{
		"503 with Retry-After": {errorReply(503, `{"error":{"message":"Down."}}`, "Retry-After", "30"), 30 * time.Second},
		"Gemini's wait in the body": {errorReply(429, `[{"error":{"code":429,"message":"You exceeded your current quota. Please retry in 38.8s.","details":[{"retryDelay":"38s"}]}}]`),
			38800 * time.Millisecond},
		"OpenRouter's budget in flight": {errorReply(402, `{"error":{"code":402,"message":"Wait.","metadata":{"reason":"in_flight_budget_exhausted"}}}`, "Retry-After", "2"), 2 * time.Second},
		"Qwen's limit for a minute":     {errorReply(429, `{"error":{"code":"insufficient_quota","message":"Allocated quota exceeded, please increase your quota limit."}}`), 0},
		"a stream that ends at once":    {proxytest.Reply{Break: proxytest.Cut}, 0},
	} {
		cases.Go(func() {
			t.Run(name, func(t *testing.T) {
				var mu sync.Mutex
				var arrivals []time.Time
				script := failingOnce(twoSteps, test.fault)
				s := scene{upstream: chatUpstream, script: func(r *proxytest.Request) proxytest.Reply {
					mu.Lock()
					defer mu.Unlock()
					arrivals = append(arrivals, time.Now())
					return script(r)
				}}.start(t)
				s.finishTwoSteps()
				mu.Lock()
				defer mu.Unlock()
				if len(arrivals) != 4 || arrivals[2].Sub(arrivals[1]) < test.wait {
					t.Errorf("the gateway was asked at %v", arrivals)
				}
				wantEqual(t, "a notice reached the model", s.gateway.Last().Says("Waiting for"), false)
			})
		})
	}
}

func testRefusedConnections(t *testing.T) {
	h := newHome(t)
	var server atomic.Pointer[restartableServer]
	var requests atomic.Int64
	server.Store(h.addRestartable("acme", chatUpstream, &proxytest.Gateway{Script: func(r *proxytest.Request) proxytest.Reply {
		if requests.Add(1) == 2 {
			server.Load().goDown(time.Minute)
		}
		return twoSteps(r)
	}}))
	h.serve()
	h.configureCodex(currentCodex).finishTwoSteps()
	wantIn(t, "activity", h.run("activity", "--json"), "connection refused", "waited for acme")
}

func TestFallbackServesWhenAQuotaIsSpent(t *testing.T) {
	t.Parallel()
	for _, spent := range []proxytest.Reply{
		errorReply(400, `{"type":"error","error":{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}}`),
		errorReply(403, `{"error":{"code":403,"message":"Budget limit exceeded"}}`),
		errorReply(429, `{"error":{"code":"1309","message":"Your plan has expired."}}`),
	} {
		h := newHome(t)
		primary := h.addUpstream("primary", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(spent)})
		h.addUpstream("spare", anthropicUpstream, &proxytest.Gateway{Script: twoSteps})
		h.run("model", "set", "primary/coder", "fallback", "spare/coder")
		h.serve()
		h.configureCodex(currentCodex).finishTwoSteps()
		wantEqual(t, "requests to the spent gateway", len(primary.Requests()), 1)
	}
}

func TestOneEmptyAnswerIsAskedForAgainAndCoolsNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	primary := h.addUpstream("primary", chatUpstream, &proxytest.Gateway{Script: failingOnce(twoSteps, proxytest.Reply{Raw: "data: [DONE]\n\n"})})
	spare := h.addUpstream("spare", chatUpstream, &proxytest.Gateway{})
	h.run("model", "set", "primary/coder", "fallback", "spare/coder")
	h.serve()
	h.configureCodex(currentCodex).finishTwoSteps()
	wantEqual(t, "requests to the primary and the fallback", fmt.Sprint(len(primary.Requests()), len(spare.Requests())), "4 0")
}

func TestWaitIsShownInCodexAndEndsWithAChangeOfSettings(t *testing.T) {
	t.Parallel()
	for name, change := range map[string][]string{"switch": {"use", "spare"}, "edit": {"gateway", "edit", "primary", "--header", "X-Team: birds"}} {
		h := newHome(t)
		limited := errorReply(429, `{"error":{"message":"Slow down."}}`, "Retry-After", "280")
		primary := h.addUpstream("primary", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(limited, saying("Through."))})
		spare := h.addUpstream("spare", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(saying("Through."))})
		h.serve()
		open := h.configureCodex(currentCodex).startAppServer().openThread()

		open.call("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[{"type":"text","text":"Hello"}]}`, open.id), new(struct{}))
		wantIn(t, "notice", open.nextOf("item/reasoning/summaryTextDelta").Params.Delta, "**Waiting for primary, which is rate limited; next try in 4m")
		h.run(change...)
		wantEqual(t, name, open.nextOf("turn/completed").Params.Turn.Error.Message, "")

		open.expect("Through.", "Again")
		wantEqual(t, "a notice reached a model", strings.Contains(string(primary.Last().Body)+string(spare.Last().Body), "Waiting for"), false)
		wantEqual(t, "a notice was stored", strings.Contains(fmt.Sprint(h.rollouts()), "Waiting for primary"), false)
	}
}

func TestAddressThatNeverAnsweredFailsAtOnce(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("gateway", "add", "typo", "--url", "http://"+freeAddress(t)+"/v1")
	h.run("use", "typo/coder")
	h.serve()
	done := h.configureCodex(currentCodex).attempt("Hello")
	wantIn(t, "failure", done.failure, "typo", "connection")
	wantEqual(t, "errors shown", len(done.errors), 1)
}
