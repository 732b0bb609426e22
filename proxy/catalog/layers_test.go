package catalog

import (
	"math"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

func byHand(t *testing.T, preset, id string, edits Edits) *Model {
	t.Helper()
	return resolve(t, Build(Input{Sources: []Source{{Gateway: offline(t, "g", preset), Edits: map[string]Edits{id: edits}}}}), "g/"+id)
}

func TestModelsAddedByHandGetBundledAndFamilyData(t *testing.T) {
	for _, test := range []struct{ preset, id, want string }{
		{"deepseek", "deepseek-v4-pro", "visibility=list; context_window=1000000@bundled; input_modalities=text@bundled; input_price=1.32@bundled; cached_price=0.044; " +
			"supported_reasoning_levels=none,low,high,max@family; default_reasoning_level=high; replay_required=true@family"},
		{"", "deepseek-ai/DeepSeek-V4-Pro", "context_window=1000000@bundled; input_price=@default"},
		{"zai-plan", "glm-5.3", "input_price=; supported_reasoning_levels=low,high,max; default_reasoning_level=high"},
		{"zai", "glm-5.2", "input_price=; output_price="},
		{"zai", "glm-4.7", "supported_reasoning_levels=none,high"},
		{"moonshot", "kimi-k2.7-code", "supported_reasoning_levels=; default_reasoning_level="},
		{"qwen", "qwen3.7-plus", "supported_reasoning_levels=none,low,medium,high"},
		{"minimax", "MiniMax-M3", "input_modalities=text,image; supported_reasoning_levels=none,high"},
		{"anthropic", "claude-opus-9", "context_window=200000@family; supported_reasoning_levels=low,medium,high,xhigh,max; input_price="},
		{"openai", "gpt-9-sol", "context_window=272000@family; support_verbosity=true; supported_reasoning_levels=low,medium,high,xhigh"},
		{"openai", "gpt-5.2", "context_window=400000; auto_compact_token_limit=244800@family"},
		{"openai", "gpt-5.2-2025-12-11", "input_price=1.75@bundled"},
		{"openai", "gpt-4.1", "supported_reasoning_levels=; support_verbosity=false"},
		{"groq", "deepseek-v4-pro", "replay=none@preset; supported_reasoning_levels="},
		{"ollama", "glm-5.2", "context_window=32768@default"},
	} {
		expect(t, byHand(t, test.preset, test.id, nil), test.want)
	}
}

func TestEachLayerOverridesTheLast(t *testing.T) {
	s := Source{Gateway: offline(t, "g", ""), Listing: &Listing{Models: []Listed{{
		ID:       "m1",
		Bundled:  map[string]string{"context_window": "10000", "max_output_tokens": "100", "input_price": "1"},
		Reported: map[string]string{"context_window": "20000", "max_output_tokens": "200"},
	}}}, Edits: map[string]Edits{"m1": {"context_window": "300k", "protocol": "anthropic", "fallback": "g/m2", "no_images": "yes", "shell_type": "nonsense"}}}
	s.Gateway.Flags = profile.Flags{"omit": "user"}
	m := resolve(t, Build(Input{Sources: []Source{s}}), "g/m1")
	expect(t, m, "context_window=300000@user; max_context_window=300000; max_output_tokens=200@gateway; input_price=1@bundled; shell_type=unified_exec@default; no_images=true@user; omit=user@gateway")
	if tokens, setByUser := m.OutputCap(); tokens != 200 || setByUser || m.SeesImages() || m.Wire != profile.Anthropic || m.Fallback[0] != "g/m2" || m.Flags["no_images"] != "true" {
		t.Errorf("got %+v", m)
	}
}

func TestAnUndetectedWindowIsFlagged(t *testing.T) {
	m := byHand(t, "", "m1", nil)
	if tokens, known := m.Window(); tokens != assumedWindow || known || !strings.Contains(m.Warning, "context_window") {
		t.Errorf("window %d, known %v, warning %q", tokens, known, m.Warning)
	}
	m = byHand(t, "", "m1", Edits{"context_window": "64k"})
	if tokens, known := m.Window(); tokens != 64000 || !known || m.Warning != "" {
		t.Errorf("after an edit: window %d, known %v, warning %q", tokens, known, m.Warning)
	}
}

func TestDependentFieldsAgree(t *testing.T) {
	expect(t, byHand(t, "openai", "gpt-5.2", Edits{"context_window": "1M"}), "auto_compact_token_limit=; max_context_window=1000000")
	expect(t, byHand(t, "openai", "gpt-5.2", Edits{"max_context_window": "100k"}), "context_window=100000; max_context_window=100000")
	expect(t, byHand(t, "deepseek", "deepseek-v4-pro", Edits{"supported_reasoning_levels": "low,max"}), "default_reasoning_level=max")
	expect(t, byHand(t, "deepseek", "deepseek-v4-pro", Edits{"default_reasoning_level": "medium"}), "supported_reasoning_levels=none,low,high,max,medium")
	expect(t, byHand(t, "", "m1", Edits{"efforts": "low,high"}), "supported_reasoning_levels=low,high")
}

func TestCost(t *testing.T) {
	used := record.Usage{Input: 1_000_000, Cached: 600_000, CacheWrite: 100_000, Output: 10_000, Reasoning: 5_000}
	for typed, want := range map[string]float64{"3/15/0.3/3.75": 0.9 + 0.18 + 0.375 + 0.15, "3/15": 3.15, "0/0": 0} {
		if got, known := byHand(t, "", "m1", Edits{"prices": typed}).Prices.Cost(used); !known || math.Abs(got-want) > 1e-9 {
			t.Errorf("at %s: %v, %v; want %v", typed, got, known, want)
		}
	}
	if _, known := byHand(t, "", "m1", Edits{"input_price": "3"}).Prices.Cost(used); known {
		t.Error("half a price list gave a cost")
	}
}
