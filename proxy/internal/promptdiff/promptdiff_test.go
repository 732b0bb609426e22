package promptdiff

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

func prompt(messages ...string) *conv.Prompt {
	p := &conv.Prompt{System: []conv.Part{conv.Say("Be brief.")}, Functions: []conv.Function{{Name: "read"}, {Name: "write"}}}
	for _, message := range messages {
		p.Turns = append(p.Turns, conv.Turn{Items: []conv.Item{{Parts: []conv.Part{conv.Say(message)}}}})
	}
	return p
}

func TestMissIsExplainedByTheFirstDifference(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*conv.Prompt, *record.Attempt)
		want   *record.CacheMiss
	}{
		"a hit":            {func(_ *conv.Prompt, a *record.Attempt) { a.Usage.Cached = 9984 }, nil},
		"no count":         {func(_ *conv.Prompt, a *record.Attempt) { a.Usage.CacheUnknown = true }, nil},
		"an expired cache": {func(*conv.Prompt, *record.Attempt) {}, &record.CacheMiss{Part: record.NothingChanged}},
		"another model":    {func(_ *conv.Prompt, a *record.Attempt) { a.Model = "other" }, &record.CacheMiss{Part: record.ModelChanged, Name: "g/m"}},
		"another effort":   {func(p *conv.Prompt, _ *record.Attempt) { p.WantedEffort = "high" }, &record.CacheMiss{Part: record.EffortChanged}},
		"a new tool": {func(p *conv.Prompt, _ *record.Attempt) {
			p.Functions, p.System = append(p.Functions, conv.Function{Name: "search"}), nil
		}, &record.CacheMiss{Part: record.ToolsChanged, Index: 3, Count: 2, Name: "search"}},
		"a tool less": {func(p *conv.Prompt, _ *record.Attempt) { p.Functions = p.Functions[:1] }, &record.CacheMiss{Part: record.ToolsChanged, Index: 2, Count: 2}},
		"other instructions": {func(p *conv.Prompt, _ *record.Attempt) { p.System[0] = conv.Say("Be long.") },
			&record.CacheMiss{Part: record.InstructionsChanged, Index: 1, Count: 1}},
		"an edited message": {func(p *conv.Prompt, _ *record.Attempt) { p.Turns = prompt("a", "B", "c", "d").Turns },
			&record.CacheMiss{Part: record.HistoryChanged, Index: 2, Count: 3}},
	} {
		m, first := NewMemory(), record.Attempt{Gateway: "g", Model: "m", Usage: &record.Usage{Input: 10_000}}
		if miss := m.Explain("thread", prompt("a", "b", "c"), first); miss != nil {
			t.Fatalf("a thread's first prompt got %+v", miss)
		}
		m.Explain("another thread", prompt("x"), first)
		next, second := prompt("a", "b", "c", "d"), record.Attempt{Gateway: "g", Model: "m", Start: first.Start.Add(time.Hour), Usage: &record.Usage{Input: 11_000}}
		test.change(next, &second)
		if test.want != nil {
			test.want.Idle = time.Hour
		}
		if diff := cmp.Diff(test.want, m.Explain("thread", next, second)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func BenchmarkExplainOneMegabyte(b *testing.B) {
	messages := make([]string, 660)
	for i := range messages {
		messages[i] = string(make([]byte, 265)) // Each byte is escaped to six.
	}
	m, p := NewMemory(), prompt(messages...)
	for b.Loop() {
		m.Explain("thread", p, record.Attempt{Usage: &record.Usage{Input: 250_000}})
	}
}
