package e2e

import (
	"fmt"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// twoStepTask thinks, runs a command, thinks, patches, and answers "Done.".
func twoStepTask() proxytest.Script {
	return proxytest.InOrder(
		thinking("Make it.", shell("echo 'Hello, wrold!' > greeting.txt")),
		proxytest.Reply{Reasoning: "Mend it.", Calls: []proxytest.Call{{Name: "apply_patch", Input: fixTypo}}},
		saying("Done."),
	)
}

func (c *codex) doTwoStepTask() {
	c.t.Helper()
	wantEqual(c.t, "answer", c.exec(unconfined, "Write a greeting").answer(), "Done.")
	wantEqual(c.t, "file", c.read("greeting.txt"), fixedGreeting)
}

// Package scenario tries each vendor at length. This shows that Codex's own
// prompt and tool schemas pass too.
func TestCodexAtEveryPreset(t *testing.T) {
	t.Parallel()
	for _, vendor := range proxytest.Vendors() {
		// TestCodexReasonsThroughEachCloudPreset has the vendors whose URL has a form of its own.
		if !vendor.Default || vendor.Path != "" && vendor.Preset != "opencode-zen" {
			continue
		}
		t.Run(fmt.Sprintf("%s/%s", vendor.Preset, vendor.Model), func(t *testing.T) {
			t.Parallel()
			h, g := newHome(t), vendor.Gateway(twoStepTask())
			g.Key = gatewayKey
			h.run("gateway", "add", "acme", "--preset", vendor.Preset, "--url", proxytest.Start(t, g).URL, "--key-env", keyVariable)
			h.serve()

			h.configureCodex(currentCodex).doTwoStepTask()
			wantEqual(t, "refusals", fmt.Sprint(g.Refusals()), "[]")
		})
	}
}

func TestCustomGatewayNeedsNoSettings(t *testing.T) {
	t.Parallel()
	noSecondTurn := func(r *proxytest.Request) *proxytest.Error {
		if r.Wire == profile.Responses && len(r.Calls()) > 0 {
			return &proxytest.Error{Message: "212 validation errors: input.3: Input should be a valid string"}
		}
		return nil
	}
	chatOnly := []profile.Wire{profile.Chat}
	// Responses is the first choice for a model whose own API it is.
	gpt := []proxytest.Model{{ID: "gpt-5.1"}}
	for name, c := range map[string]struct {
		gateway  *proxytest.Gateway
		wire     profile.Wire // where it ends up
		refusals int
	}{
		"serves only Chat":          {&proxytest.Gateway{Wires: chatOnly}, profile.Chat, 0},
		"serves GPT only on Chat":   {&proxytest.Gateway{Models: gpt, Wires: chatOnly}, profile.Chat, 1},
		"is half native":            {&proxytest.Gateway{Models: gpt, Dialect: proxytest.Dialect{HalfNative: true}}, profile.Responses, 0},
		"rejects the second turn":   {&proxytest.Gateway{Models: gpt, Dialect: proxytest.Dialect{HalfNative: true, Rules: []proxytest.Rule{noSecondTurn}}}, profile.Chat, 1},
		"rejects optional settings": {&proxytest.Gateway{Wires: chatOnly, Dialect: proxytest.Dialect{Rules: []proxytest.Rule{proxytest.NoFields("stream_options", "parallel_tool_calls")}}}, profile.Chat, 2},
	} {
		t.Run(name, func(t *testing.T) {
			h, g := newHome(t), c.gateway
			g.Script = twoStepTask()
			h.run("gateway", "add", "acme", "--url", proxytest.Start(t, g).URL)
			h.serve()

			h.configureCodex(currentCodex).doTwoStepTask()
			wantEqual(t, "wire", g.Last().Wire, c.wire)
			wantEqual(t, "refusals, none of them repeated", len(g.Refusals()), c.refusals)
		})
	}
}

func TestVisionModelDescribesEachImageOnce(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	blind := h.addUpstream("blind", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", TextOnly: true}}, Script: twoStepTask()})
	eyes := h.addUpstream("eyes", anthropicUpstream, &proxytest.Gateway{Script: proxytest.InOrder(saying("A black square."))})
	h.run("model", "set", "blind/coder", "input_modalities", "text")
	h.run("model", "set", "eyes/coder", "input_modalities", "text,image")
	h.run("set", "vision_model", "eyes/coder")
	h.serve()

	h.configureCodex(currentCodex).exec(unconfined, "--image", h.writePicture("plot.png"), "--", "Look")

	wantEqual(t, "the description in the last request", blind.Last().Says("A black square."), true)
	wantEqual(t, "requests to the vision model", len(eyes.Requests()), 1)
	wantEqual(t, "images it was sent", len(eyes.Last().Images()), 1)
}
