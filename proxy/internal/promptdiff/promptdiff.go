// Package promptdiff finds where a thread's prompt first differs from its last
// one, which explains a miss of the gateway's cache. It keeps hashes, not text.
package promptdiff

import (
	"hash/maphash"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const (
	mostThreads = 128
	// shortestCached is the length in tokens below which gateways cache nothing.
	shortestCached = 1024
)

// outline is a prompt with a hash in place of each of its pieces.
type outline struct {
	model, effort                string
	tools, instructions, history []uint64
	sent                         time.Time
	tokens                       int64
}

// Memory holds the outline of each recent thread's last prompt. It is safe for concurrent use.
type Memory struct {
	seed maphash.Seed // random, so that a hash cannot be matched with a guess elsewhere
	last *lru.Cache[string, *outline]
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory {
	cache, _ := lru.New[string, *outline](mostThreads) // It fails only for a size below one.
	return &Memory{seed: maphash.MakeSeed(), last: cache}
}

// Explain remembers the prompt of an attempt. If the gateway did not find the
// thread's previous prompt in its cache, it says why; otherwise it returns nil.
func (m *Memory) Explain(thread string, p *conv.Prompt, attempt record.Attempt) *record.CacheMiss {
	used := attempt.Usage
	if thread == "" || used == nil {
		return nil
	}
	now := m.outlineOf(p, attempt)
	before, known := m.last.Get(thread)
	m.last.Add(thread, now)
	// Gateways cache in blocks, so a hit falls a little short of the whole.
	if !known || before.tokens < shortestCached || used.Cached >= min(before.tokens*9/10, before.tokens-shortestCached/4) {
		return nil
	}
	miss := firstDifference(before, now)
	if miss.Part == record.NothingChanged && (used.CacheUnknown || used.Estimated) {
		return nil // There is no sign of a miss.
	}
	if miss.Part == record.ToolsChanged && miss.Index <= len(p.Functions) {
		miss.Name = conv.Clip(p.Functions[miss.Index-1].Name, conv.LongestName)
	}
	miss.Idle = now.sent.Sub(before.sent)
	return &miss
}

func firstDifference(before, now *outline) record.CacheMiss {
	if before.model != now.model {
		return record.CacheMiss{Part: record.ModelChanged, Name: before.model}
	}
	for _, list := range []struct {
		part        record.PromptPart
		before, now []uint64
		mayGrow     bool
	}{
		{record.ToolsChanged, before.tools, now.tools, false},
		{record.InstructionsChanged, before.instructions, now.instructions, false},
		{record.HistoryChanged, before.history, now.history, true},
	} {
		same := 0
		for same < min(len(list.before), len(list.now)) && list.before[same] == list.now[same] {
			same++
		}
		if same < len(list.before) || same < len(list.now) && !list.mayGrow {
			return record.CacheMiss{Part: list.part, Index: same + 1, Count: len(list.before)}
		}
	}
	if before.effort != now.effort {
		return record.CacheMiss{Part: record.EffortChanged}
	}
	return record.CacheMiss{Part: record.NothingChanged}
}

func (m *Memory) outlineOf(p *conv.Prompt, attempt record.Attempt) *outline {
	o := &outline{model: attempt.Gateway + "/" + attempt.Model, effort: p.WantedEffort, sent: attempt.Start, tokens: attempt.Usage.Input}
	for _, function := range p.Functions {
		sum := m.addText(m.add(0, function.Parameters), function.Name)
		for _, text := range function.Description {
			sum = m.add(sum, text)
		}
		o.tools = append(o.tools, sum)
	}
	for _, tool := range p.Hosted {
		o.tools = append(o.tools, m.add(0, tool))
	}
	for _, part := range p.System {
		o.instructions = append(o.instructions, m.add(0, part.Text))
	}
	for _, turn := range p.Turns {
		for _, items := range [][]conv.Item{turn.Items, turn.Results} {
			for i := range items {
				o.history = append(o.history, m.hashItem(&items[i]))
			}
		}
	}
	return o
}

func (m *Memory) hashItem(item *conv.Item) uint64 {
	sum := m.add(uint64(item.Kind), item.Call.Arguments)
	sum = m.addText(m.addText(sum, item.Call.ID), item.Call.Name)
	for _, part := range item.Parts {
		sum = m.add(sum, part.Text)
	}
	return sum
}

// mixer is an odd number, by which a sum is multiplied so that the order of its pieces counts.
const mixer = 0x9e3779b97f4a7c15

func (m *Memory) add(sum uint64, piece []byte) uint64 {
	return sum*mixer + maphash.Bytes(m.seed, piece)
}

func (m *Memory) addText(sum uint64, piece string) uint64 {
	return sum*mixer + maphash.String(m.seed, piece)
}
