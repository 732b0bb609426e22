package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// A preset must get everything right at the first try: the rig fails the test on
// any refusal, even one that a retry would mend.
func TestToolLoopAtEveryVendor(t *testing.T) {
	for _, effort := range []string{"", "none", "minimal", "medium", "xhigh"} {
		for _, vendor := range proxytest.Vendors() {
			t.Run(fmt.Sprintf("%s/%s/%s/effort=%s", vendor.Preset, vendor.Wire, vendor.Model, effort), func(t *testing.T) {
				t.Parallel()
				toolLoop(t, vendor, effort)
			})
		}
	}
}

func vendorRig(t *testing.T, vendor proxytest.Vendor, replies ...proxytest.Reply) *rig {
	preset, err := profile.FindPreset(vendor.Preset)
	if err != nil {
		t.Fatal(err)
	}
	g := vendor.Gateway(proxytest.InOrder(replies...))
	g.Key = key
	route := &gateway.Gateway{Name: "acme", URL: proxytest.Start(t, g).URL, Preset: preset, Secrets: secrets}
	if !vendor.Default {
		route.Wire = vendor.Wire
	}
	return newRig(t, g, configure(vendor.Model, route))
}

// inherited is a thread that began elsewhere: its call has a long id and no reasoning.
func inherited(t *testing.T, effort string) request {
	const id = "call_from.another/provider_0123456789abcdefghijklmnop"
	req := request{Tools: codexTools(t), Input: []jsontext.Value{
		message("developer", "You are an agent."), message("developer", "Mind the sandbox."), message("user", "Start"),
		jsontext.Value(`{"type":"function_call","call_id":"` + id + `","name":"shell","arguments":"{\"cmd\":\"pwd\"}"}`),
		jsontext.Value(`{"type":"function_call_output","call_id":"` + id + `","output":"/project"}`),
		message("developer", "The sandbox has changed."), message("user", "Go on"),
	}}
	req.More = jsontext.Value(`{"tool_choice":"auto","parallel_tool_calls":true}`)
	if effort != "" {
		req.More = fmt.Appendf(nil, `{"tool_choice":"auto","parallel_tool_calls":true,"reasoning":{"effort":%q,"summary":"auto"}}`, effort)
	}
	return req
}

func toolLoop(t *testing.T, vendor proxytest.Vendor, effort string) {
	usage := &proxytest.Usage{Input: 500, Cached: 300, Output: 40}
	r := vendorRig(t, vendor,
		proxytest.Reply{Usage: usage, Reasoning: "First thought.", Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"a"}`}, {Name: "shell", Arguments: `{"cmd":"b"}`}}},
		proxytest.Reply{Usage: usage, Reasoning: "Second thought.", Text: "Patching.", Calls: []proxytest.Call{{Name: "apply_patch", Input: patch}}},
		proxytest.Reply{Usage: usage, Reasoning: "Third thought.", Text: "Done."},
	)
	req := inherited(t, effort)

	first := r.complete(req)
	wantEqual(t, "parallel calls", fmt.Sprint(len(first.calls()), first.textOf("function_call")), `2{"cmd":"a"}{"cmd":"b"}`)
	wantEqual(t, "input and cached tokens", [2]int{first.Usage.Input, first.Usage.InputDetails.Cached}, [2]int{500, 300})
	thinkingIsOff := r.gateway.Last().Field("generationConfig.thinkingConfig.thinkingBudget") == "0"
	if form := vendor.Dialect.Reasoning; form != proxytest.HiddenReasoning && form != proxytest.ThoughtSignature && !thinkingIsOff {
		wantEqual(t, "reasoning", first.textOf("reasoning"), "First thought.")
	}
	req.extend(first, `"result"`)

	second := r.complete(req)
	wantEqual(t, "text", second.textOf("message"), "Patching.")
	wantEqual(t, "patch", second.textOf("custom_tool_call"), patch)
	req.extend(second, imageOutput)

	req.extend(r.complete(req), "")
	if vendor.Replays && effort != "none" {
		sent := r.gateway.Last()
		wantReplayed(t, sent, "First thought.")
		wantReplayed(t, sent, "Second thought.")
	}

	// Codex changes its tools and settings in mid-thread.
	req.Input[0] = message("developer", "You are a careful agent.")
	req.Input = append(req.Input, message("user", "Thanks"))
	wantEqual(t, "last answer", r.complete(req).textOf("message"), "Done.")
}

func wantReplayed(t *testing.T, sent *proxytest.Request, thought string) {
	t.Helper()
	for _, m := range sent.Messages {
		if len(m.Calls) > 0 && (m.Reasoning == thought || m.Calls[0].Signature == sent.Sign(thought) || strings.Contains(m.Text, "<think>"+thought)) {
			return
		}
	}
	t.Errorf("%q did not come back with its calls", thought)
}

// With no preset and a model id that names no family, refusals are the only teacher.
func TestVendorsQuirksAreLearned(t *testing.T) {
	// These want something added that no refusal describes well enough, as do those with paths of their own.
	needPreset := []string{"kimi-code", "opencode-go", "zai", "zai-plan", "azure"}
	for _, vendor := range proxytest.Vendors() {
		if slices.Contains(needPreset, vendor.Preset) || vendor.Path != "" && vendor.Preset != "gemini" {
			continue
		}
		t.Run(fmt.Sprintf("%s/%s/%s", vendor.Preset, vendor.Wire, vendor.Model), func(t *testing.T) {
			t.Parallel()
			vendor.Model = "unheard-of"
			g := vendor.Gateway(proxytest.InOrder(proxytest.Reply{Reasoning: "Look.", Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}}}))
			route := &gateway.Gateway{Name: "acme", URL: proxytest.Start(t, g).URL, Wire: vendor.Wire}
			r := newRig(t, &proxytest.Gateway{}, configure(vendor.Model, route)) // the rig would object to g's refusals
			req := inherited(t, "xhigh")
			for range 2 {
				req.extend(r.complete(req), imageOutput)
			}

			refusals := len(g.Refusals())
			r.complete(req)
			wantEqual(t, "refusals once both kinds of turn have been seen", len(g.Refusals()), refusals)
		})
	}
}
