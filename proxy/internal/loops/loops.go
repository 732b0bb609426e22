// Package loops finds a model that makes the same call, with the same result, over and over.
// It reads only the history, so a thread gets the same warnings on every request.
package loops

import (
	"bytes"
	"hash/maphash"
	"slices"

	"patchbay/proxy/internal/conv"
)

// A call is counted once for each reply that makes it, since the turn last brought anything new.
const (
	WarnAt = 4
	StopAt = 8
)

const warning = "[Note from Patchbay, the proxy between you and the user: you have now made this same call several times, and got the same result " +
	"each time. Repeating it will not help. Try another way, or tell the user what blocks you. If you are waiting for something, " +
	"sleep between checks. If you keep repeating it, the turn will be stopped.]"

// Loop is the call that a history ends by repeating. Its zero value is no loop.
type Loop struct {
	Tool  string
	Times int
}

// Check returns the history with a warning after each result that was one too
// many, and the loop in which it ends. It changes none of the given items.
func Check(items []conv.Item) ([]conv.Item, Loop) {
	t := tracker{seed: maphash.MakeSeed(), open: map[string]*conv.Call{}, steps: map[uint64]step{}}
	warned, copied := items, false
	for i := range items {
		if t.read(&items[i]) < WarnAt {
			continue
		}
		if !copied {
			warned, copied = slices.Clone(items), true
		}
		warned[i].Parts, warned[i].Raw = append(slices.Clip(items[i].Parts), conv.Say(warning)), nil
	}
	return warned, t.loop
}

// step is the latest use of one call.
type step struct {
	call                  *conv.Call
	result                *conv.Item
	times, stretch, reply int
}

type tracker struct {
	seed  maphash.Seed
	open  map[string]*conv.Call // by id
	steps map[uint64]step
	// stretch numbers the runs of steps in which nothing was new, and reply the model's replies.
	stretch, reply int
	// unchecked has the stretch's steps that may yet turn out to be waits. Finding out is slow, and seldom needed.
	unchecked []step
	loop      Loop
}

// read returns how many times a result has now come, or zero for any other item.
func (t *tracker) read(item *conv.Item) (times int) {
	switch item.Kind {
	case conv.UserItem, conv.AgentItem:
		t.progress()
		clear(t.open) // an interrupted call has no result
	case conv.CallItem:
		if len(t.open) == 0 {
			t.reply++
		}
		t.open[item.Call.ID] = &item.Call
	case conv.ResultItem:
		if call := t.open[item.Call.ID]; call != nil {
			delete(t.open, item.Call.ID)
			return t.count(call, item)
		}
	}
	return 0
}

func (t *tracker) progress() { t.stretch, t.unchecked, t.loop = t.stretch+1, t.unchecked[:0], Loop{} }

func (t *tracker) count(call *conv.Call, result *conv.Item) int {
	key := maphash.Comparable(t.seed, call.ToolName) ^ maphash.Bytes(t.seed, call.Arguments)
	s := t.steps[key]
	if s.result == nil || !slices.EqualFunc(s.result.Parts, result.Parts, sameOutput) {
		t.progress()
	}
	switch {
	case s.stretch != t.stretch:
		s.times = 1
	case s.reply != t.reply:
		s.times++
	}
	t.unchecked = append(t.unchecked, step{call: call, result: result})
	if s.times >= WarnAt && t.waited() {
		t.progress()
		s.times = 1
	}
	t.steps[key] = step{call, result, s.times, t.stretch, t.reply}
	if s.times >= WarnAt && s.times > t.loop.Times {
		t.loop = Loop{call.Name, s.times}
	}
	return s.times
}

// waited reports whether any step since the last look was a wait.
func (t *tracker) waited() bool {
	steps := t.unchecked
	t.unchecked = t.unchecked[:0]
	return slices.ContainsFunc(steps, func(s step) bool { return waits(s.call, s.result) })
}

func sameOutput(a, b conv.Part) bool {
	return slices.EqualFunc(withoutStamps(a.Text), withoutStamps(b.Text), bytes.Equal)
}

// withoutStamps splits an output around the lines of Codex's heading that differ on every run.
func withoutStamps(output []byte) [][]byte {
	const headingLines = 4
	return slices.DeleteFunc(bytes.SplitN(output, []byte(`\n`), headingLines), func(line []byte) bool {
		isStamp := bytes.HasPrefix(line, []byte("Chunk ID: ")) || bytes.HasPrefix(line, []byte("Wall time"))
		return isStamp && !bytes.Contains(line, []byte(`\n`))
	})
}
