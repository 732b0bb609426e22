package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"patchbay/proxy/proxytest"
)

const factCount = 40

// factsIn lists, in order and once each, the facts that a request shows to the model.
func factsIn(r *proxytest.Request) []string {
	facts := regexp.MustCompile(`FACT-\d\d`).FindAllString(string(r.Body), -1)
	slices.Sort(facts)
	return slices.Compact(facts)
}

// gatherFacts is a model that reads one file after another, each with a fact in
// it, and whose summaries keep exactly the facts that it was shown.
func gatherFacts(r *proxytest.Request) proxytest.Reply {
	facts := factsIn(r)
	switch {
	case r.Tool("exec_command").Name == "":
		return saying("Learned: " + strings.Join(facts, " "))
	case len(facts) < factCount:
		// A fact that was lost is read again, which shows in steps.txt.
		return shell(fmt.Sprintf("cat fact%02d.txt; echo >> steps.txt", len(facts)))
	}
	return saying("All found.")
}

// factsHome has files of about 2,400 tokens, so that all of them make a thread of 100,000.
func factsHome(t *testing.T) *home {
	h := newHome(t)
	for i := range factCount {
		h.write(fmt.Sprintf("fact%02d.txt", i), fmt.Sprintf("%sFACT-%02d%[1]s", strings.Repeat(" some more words", 300), i))
	}
	return h
}

func (c *codex) gatherAllFacts() {
	c.t.Helper()
	wantEqual(c.t, "answer", c.exec(unconfined, "Gather the facts").answer(), "All found.")
	wantEqual(c.t, "files read", len(c.read("steps.txt")), factCount)
}

func withWindow(tokens int, script proxytest.Script) *proxytest.Gateway {
	return &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", Window: tokens}}, Script: script, Dialect: proxytest.Dialect{Rules: []proxytest.Rule{}}}
}

func TestWindowSmallerThanListedIsMendedAndLearned(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		refusal *proxytest.Error
		shown   string
	}{
		"named":             {proxytest.Overflow(66_000, 64_000), "64"},
		"not named":         {&proxytest.Error{Message: "Input token length too long"}, "6"},
		"a limit in bytes ": {&proxytest.Error{Message: "total message size 290000 exceeds limit 280000"}, "128"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := factsHome(t)
			h.addUpstream("acme", chatUpstream, withWindow(128_000, func(r *proxytest.Request) proxytest.Reply {
				if r.Tokens() > 64_000 {
					return proxytest.Reply{Error: test.refusal}
				}
				return gatherFacts(r)
			}))
			h.serve()
			c := h.configureCodex(currentCodex)
			c.gatherAllFacts()
			eventually(t, "Codex to be told the window", func() bool { return strings.HasPrefix(fmt.Sprint(c.windows()["patchbay"]), test.shown) })
		})
	}
}

func TestSwitchToASmallWindowLosesNoFact(t *testing.T) {
	t.Parallel()
	h := factsHome(t)
	h.addUpstream("large", chatUpstream, withWindow(1_000_000, gatherFacts))
	small := h.addUpstream("small", anthropicUpstream, withWindow(32_000, func(r *proxytest.Request) proxytest.Reply {
		if r.Field("tool_choice.type") == "none" {
			r.Tools = nil // This wire must declare the tools of a history, even for a summary.
		}
		return gatherFacts(r)
	}))
	h.serve()
	open := h.configureCodex(currentCodex).startAppServer().openThread()
	open.expect("All found.", "Gather the facts")

	h.apply("use", "small")
	open.expect("All found.", "Do you still have them?")

	wantEqual(t, "files read", len(h.read("steps.txt")), factCount)
	if refusals := len(small.Refusals()); refusals > 2 {
		t.Errorf("%d requests were refused", refusals)
	}
}

func TestSmallFallbackGetsNeitherALongThreadNorItsSummary(t *testing.T) {
	t.Parallel()
	h := factsHome(t)
	var failedTurn, failedSummary atomic.Bool
	h.addUpstream("primary", chatUpstream, withWindow(100_000, func(r *proxytest.Request) proxytest.Reply {
		if len(r.Tools) == 0 && !failedSummary.Swap(true) || r.Tokens() > 70_000 && !failedTurn.Swap(true) {
			return proxytest.Reply{Error: proxytest.Outage()}
		}
		return gatherFacts(r)
	}))
	spare := h.addUpstream("spare", chatUpstream, withWindow(32_000, gatherFacts))
	h.run("model", "set", "primary/coder", "fallback", "spare/coder")
	h.serve()

	h.configureCodex(currentCodex).gatherAllFacts()

	wantEqual(t, "both faults were met", failedTurn.Load() && failedSummary.Load(), true)
	wantEqual(t, "requests to the fallback", len(spare.Requests()), 0)
}

func TestMissingUsageIsEstimatedSoThatCodexCompactsInTime(t *testing.T) {
	t.Parallel()
	for name, up := range map[string]upstream{"zero": chatUpstream, "none": nativeUpstream} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := factsHome(t)
			g := h.addUpstream("acme", up, withWindow(64_000, func(r *proxytest.Request) proxytest.Reply {
				reply := gatherFacts(r)
				reply.Usage, reply.NoUsage = &proxytest.Usage{Output: 9}, name == "none"
				return reply
			}))
			h.serve()
			h.configureCodex(currentCodex).gatherAllFacts()
			wantEqual(t, "overflows", len(g.Refusals()), 0)
			eventually(t, "usage to show the estimate", func() bool { return strings.Contains(h.run("usage", "--json"), `"estimated`) })
		})
	}
}

func TestSilentCutIsAnOverflow(t *testing.T) {
	t.Parallel()
	h := factsHome(t)
	h.addGateway("acme", chatUpstream.wire, withWindow(128_000, func(r *proxytest.Request) proxytest.Reply {
		if r.Tokens() > 40_000 {
			return proxytest.Reply{Text: "What was the task again?", Usage: &proxytest.Usage{Input: 12_034, Output: 6}}
		}
		return gatherFacts(r)
	}), "--preset", "ollama")
	h.serve()
	h.configureCodex(currentCodex).gatherAllFacts()
	wantEqual(t, "an answer to a cut prompt was stored", strings.Contains(fmt.Sprint(h.rollouts()), "What was the task again?"), false)
}

func TestServerThatCutsEvenTheFirstPromptNamesTheRemedy(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.addGateway("acme", chatUpstream.wire, &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: "Pardon?", Usage: &proxytest.Usage{Input: 2050, Output: 2}})}, "--preset", "ollama")
	h.serve()
	wantIn(t, "failure", h.configureCodex(currentCodex).attempt("Hello").failure, "OLLAMA_CONTEXT_LENGTH")
}

func TestRemoteCompactionInPiecesLosesNoFact(t *testing.T) {
	t.Parallel()
	h := factsHome(t)
	h.addUpstream("acme", chatUpstream, withWindow(128_000, func(r *proxytest.Request) proxytest.Reply {
		if r.Tokens() > 64_000 {
			return proxytest.Reply{Error: proxytest.Overflow(r.Tokens(), 64_000)}
		}
		return gatherFacts(r)
	}))
	h.serve()
	done := h.configureCodex(currentCodex).exec("-c", `model_providers.patchbay.capabilities={remote_compaction="v2"}`, unconfined, "Gather the facts")
	wantEqual(t, "answer and files read", fmt.Sprint(done.answer(), len(h.read("steps.txt"))), "All found.40")
	wantIn(t, "the thread", fmt.Sprint(h.rollouts()), ":summary:")
}
