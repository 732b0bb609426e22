package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"patchbay/proxy/proxytest"
)

func TestPickerListsExactlyTheVisibleModels(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h := newHome(t)
		h.addUpstream("a", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{
			{ID: "vendor/big:free", Window: 200_000}, {ID: "small", Window: 32_000}, {ID: "text-embedding-3-large"},
		}})
		h.addUpstream("b", anthropicUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "wide", Window: 1_000_000}, {ID: "unwanted"}}})
		h.run("use", "a/vendor/big:free")
		h.run("model", "set", "a/small", "context_window", "48,000")
		h.run("model", "set", "b/unwanted", "visibility", "hide")
		h.serve()
		c := h.configureCodex(release)

		want := map[string]int{"patchbay": 200_000, "a/vendor/big:free": 200_000, "a/small": 48_000, "b/wide": 1_000_000}
		windows, got := c.windows(), map[string]int{}
		for _, slug := range c.startAppServer().picker() {
			got[slug] = windows[slug]
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the picker and its windows (-want +got):\n%s", diff)
		}
	})
}

// windows returns the context window that Codex believes each model has.
func (c *codex) windows() map[string]int {
	c.t.Helper()
	var catalog struct {
		Models []struct {
			Slug   string `json:"slug"`
			Window int    `json:"context_window"`
		} `json:"models"`
	}
	check(c.t, json.Unmarshal([]byte(finish(c.t, c.command(c.binary, "debug", "models")).stdout), &catalog))
	windows := map[string]int{}
	for _, model := range catalog.Models {
		windows[model.Slug] = model.Window
	}
	return windows
}

func TestRunningCodexSeesANewGateway(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream}.start(t)
	open := s.startAppServer().openThread()
	s.addUpstream("late", chatUpstream, &proxytest.Gateway{})

	eventually(t, "the picker to list it", func() bool {
		open.expect("ok", "Hello")
		return slices.Contains(open.picker(), "late/coder")
	})
}

func TestThreadMovesBetweenTwoToolCalls(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		switched := make(chan struct{})
		held := thinking("A's thought.", shell("echo from-a >> log.txt"))
		held.Hold = switched
		s := scene{upstream: anthropicUpstream, release: release, script: proxytest.InOrder(held)}.start(t)
		b := s.addUpstream("b", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(shell("echo from-b >> log.txt"), saying("B finished."))})
		s.apply("model", "set", "b/coder", "display_name", "B") // once this shows, so has the gateway

		printed := s.switchDuringFirstAnswer(s.gateway, switched, "b")

		wantEqual(t, "file", s.read("log.txt"), "from-a\nfrom-b\n")
		wantIn(t, "what Codex printed", printed, "B finished.")
		wantEqual(t, "requests to A", len(s.gateway.Requests()), 1)
		wantEqual(t, "calls in B's history", len(b.Last().Calls()), 2)
	})
}

func TestThreadHopsOverEveryWireAndBack(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gateways := map[string]*proxytest.Gateway{}
	for _, up := range upstreams {
		gateways[up.name] = h.addUpstream(up.name, up, &proxytest.Gateway{Script: func(r *proxytest.Request) proxytest.Reply {
			if len(r.Results()) == 2*strings.Count(string(r.Body), "Take your turn") {
				return saying(up.name + " is done")
			}
			patch := proxytest.Call{Name: "apply_patch", Input: "*** Begin Patch\n*** Add File: " + up.name + "\n+x\n*** End Patch\n"}
			return proxytest.Reply{Reasoning: "<" + up.name + ">", Calls: append(shell("echo "+up.name+" >> hops.txt").Calls, patch)}
		}})
	}
	h.run("use", "native")
	h.serve()
	open := h.configureCodex(currentCodex).startAppServer().openThread()

	hops := []string{"chat", "anthropic", "half-native", "native", "anthropic", "chat", "native"}
	for i, name := range hops {
		h.apply("use", name)
		open.expect(name+" is done", "Take your turn")
		last := gateways[name].Last()
		wantEqual(t, "results at "+name, len(last.Results()), 2*(i+1))
		// The gateway has verified every signature; a model also gets back all of its own thoughts.
		wantEqual(t, "own thoughts at "+name, strings.Count(thoughts(last), "<"+name+">"), 1+min(i/4, 1))
	}
	wantEqual(t, "file", h.read("hops.txt"), strings.Join(hops, "\n")+"\n")
}

func TestOpenThreadMovesToAModelWithoutVision(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	sees := h.addUpstream("sees", chatUpstream, &proxytest.Gateway{})
	blind := h.addUpstream("blind", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", TextOnly: true}}})
	h.run("model", "set", "sees/coder", "input_modalities", "text,image")
	h.run("model", "set", "blind/coder", "input_modalities", "text")
	h.serve()
	open := h.configureCodex(currentCodex).startAppServer().openThread()
	open.expect("ok", "Look at this", h.writePicture("first.png"))

	h.apply("use", "blind")
	open.expect("ok", "And at this", h.writePicture("second.png"))
	wantEqual(t, "the question at the blind model", blind.Last().Says("Look at this"), true)

	h.apply("use", "sees")
	eventually(t, "both images to reach the model that sees", func() bool {
		open.expect("ok", "Once more") // Codex learns of the change from an answer
		return len(sees.Last().Images()) == 2
	})
}

func TestOpenThreadMovesToAWindowThatItHasOutgrown(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h := newHome(t)
		h.addUpstream("large", chatUpstream, talkative(400_000, 15_000))
		small := talkative(32_000, 1)
		small.Dialect.Rules = []proxytest.Rule{} // its overflows are expected
		h.addUpstream("small", chatUpstream, small)
		h.serve()
		open := h.configureCodex(release).startAppServer().openThread()
		for _, question := range []string{"Remember the word albatross", "More", "Still more"} {
			open.chat(question)
		}

		h.apply("use", "small")
		open.expect("bla ", "Go on")

		for _, text := range []string{"albatross", "A summary.", "Go on"} {
			wantEqual(t, "after compaction, "+text, small.Last().Says(text), true)
		}
	})
}

func TestOpenThreadCompactsForItsNewWindow(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h := newHome(t)
		h.addUpstream("large", chatUpstream, talkative(400_000, 5_000))
		small := h.addUpstream("small", chatUpstream, talkative(32_000, 2_500))
		h.serve()
		open := h.configureCodex(release).startAppServer().openThread()
		open.chat("Begin")

		h.apply("use", "small")
		for range 11 {
			open.chat("More") // an overflow would fail the turn, and the gateway's check
		}
		wantEqual(t, "compacted", small.Last().Says("A summary."), true)
	})
}

// A running turn keeps the window that it began with.
func TestRunningTurnOutgrowsItsNewWindow(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		switched, step := make(chan struct{}), shell("true")
		step.Text, step.ChunkSize, step.Hold = strings.Repeat("bla ", 6_000), 10_000, switched
		script := func(r *proxytest.Request) proxytest.Reply {
			switch {
			case r.Says("CHECKPOINT"): // also when the summaries of pieces are merged
				return saying("A summary.")
			case len(r.Calls()) == 0 && r.Says("A summary."):
				return saying("Finished.")
			}
			return step
		}
		h := newHome(t)
		large := h.addUpstream("large", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", Window: 400_000}}, Script: script})
		h.addUpstream("small", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", Window: 32_000}}, Script: script, Dialect: proxytest.Dialect{Rules: []proxytest.Rule{}}})
		h.serve()

		wantIn(t, "what Codex printed", h.configureCodex(release).switchDuringFirstAnswer(large, switched, "small"), "Finished.")
	})
}

// switchDuringFirstAnswer runs a task, and makes another gateway active while g
// holds its first answer until switched closes. It returns what Codex printed.
func (c *codex) switchDuringFirstAnswer(g *proxytest.Gateway, switched chan struct{}, to string) string {
	c.t.Helper()
	running := startProcess(c.t, c.command(c.binary, "exec", "--skip-git-repo-check", unconfined, "Do the task"))
	eventually(c.t, "the first stream", func() bool { return len(g.Requests()) == 1 })
	c.apply("use", to)
	close(switched)
	eventually(c.t, "Codex to finish", func() bool { return !running.running() })
	return strings.ReplaceAll(running.output.String(), "bla ", "")
}

// talkative gives answers of so many tokens, and short summaries.
func talkative(window, tokens int) *proxytest.Gateway {
	return &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", Window: window}}, Script: func(r *proxytest.Request) proxytest.Reply {
		if len(r.Tools) == 0 {
			return saying("A summary.")
		}
		return proxytest.Reply{Text: strings.Repeat("bla ", tokens), ChunkSize: 10_000}
	}}
}

// chat runs a turn that must not fail.
func (th thread) chat(text string) {
	th.t.Helper()
	if _, failure := th.say(text); failure != "" {
		th.t.Fatal(failure)
	}
}
