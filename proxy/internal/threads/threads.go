// Package threads remembers a few facts about recent threads. It holds no
// conversation, and losing it costs at most a retry.
package threads

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/internal/route"
	"patchbay/proxy/record"
)

const mostThreads = 4096

// Thread is what is known of one thread.
type Thread struct {
	// Serving is the slug of the model that last answered.
	Serving string
	// FirstActive is the slug that was active at the thread's first request.
	FirstActive string
	// LargestWindow is the largest window that Codex may believe the thread has.
	LargestWindow int
	// Counted is the length of the last prompt by the gateway's count, and Estimated by Patchbay's.
	Counted, Estimated int
	// ToldToCompact is set from an overflow until the next ordinary answer.
	ToldToCompact bool
}

// Tokens corrects the estimate of a prompt's length by the gateway's count of the thread so far.
func (t Thread) Tokens(estimate int) int {
	// A compaction leaves out the tools, so its prompt may be a little shorter than the last.
	if t.Counted == 0 || estimate < t.Estimated*3/4 {
		return estimate
	}
	return max(estimate+t.Counted-t.Estimated, 0)
}

// Memory is safe for concurrent use.
type Memory struct {
	byName *lru.Cache[string, Thread]
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory {
	cache, _ := lru.New[string, Thread](mostThreads) // It fails only for a size below one.
	return &Memory{byName: cache}
}

// Of returns what is known of the caller's thread.
func (m *Memory) Of(caller route.Caller) Thread {
	thread, _ := m.byName.Get(caller.Thread)
	return thread
}

// ParentModel returns the slug that serves the thread that a review is about, if that is known.
func (m *Memory) ParentModel(caller route.Caller) string {
	for _, name := range caller.Parents {
		if parent, known := m.byName.Get(name); known {
			return parent.Serving
		}
	}
	return ""
}

// Update changes what is known of the caller's thread.
func (m *Memory) Update(caller route.Caller, change func(*Thread)) {
	thread := m.Of(caller)
	change(&thread)
	if caller.Thread != "" && caller.Role != record.Title {
		m.byName.Add(caller.Thread, thread)
	}
	// A sub-agent may share its parent's cache key, but not its model.
	if caller.CacheKey != "" && caller.Role == record.Turn {
		m.byName.Add(caller.CacheKey, thread)
	}
}
