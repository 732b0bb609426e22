// Package threads remembers a few facts about threads, and finds the folders that a
// request comes from. It holds no conversation.
package threads

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/internal/route"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

const mostThreads = 4096

// Thread is what is known of one thread.
type Thread struct {
	// Serving is the slug of the model that last answered.
	Serving string
	// Requested is the slug that Codex last named.
	Requested string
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

	disk   project.Disk
	saving sync.Mutex // held while a trail changes

	mu       sync.Mutex
	quotable *lru.Cache[string, quotable]
	noted    chan struct{} // closed and replaced when quotable changes
}

// NewMemory returns a Memory that knows only what the disk does.
func NewMemory(disk project.Disk) *Memory {
	m := &Memory{disk: withDefaults(disk), noted: make(chan struct{})}
	// These fail only for a size below one.
	m.byName, _ = lru.New[string, Thread](mostThreads)
	m.quotable, _ = lru.New[string, quotable](mostQuotable)
	return m
}

// Of returns what is known of the caller's thread.
func (m *Memory) Of(caller route.Caller) Thread {
	thread, _ := m.byName.Get(caller.Thread)
	return thread
}

// Related returns what is known of the thread that a request is about: the one that
// a job describes, a child's parent, or else its own.
func (m *Memory) Related(caller route.Caller, placement Placement) Thread {
	names := append([]string{caller.Thread}, caller.Parents...)
	if caller.Job != route.NoJob {
		names = []string{placement.About}
	} else if caller.IsChild {
		names = caller.Parents
	}
	for _, name := range names {
		if thread, _ := m.byName.Get(name); thread.Serving != "" {
			return thread
		}
		if trail, _ := m.trail(name); trail.Serving != "" { // Place has reported a failure.
			return Thread{Serving: trail.Serving}
		}
	}
	return Thread{}
}

// Update changes what is known of the caller's thread.
func (m *Memory) Update(caller route.Caller, change func(*Thread)) {
	thread := m.Of(caller)
	served := thread.Serving
	change(&thread)
	if thread.Serving != served && hasTrail(caller) {
		m.changeTrail(caller.Thread, func(trail *project.Trail) { trail.Serving = thread.Serving })
	}
	if caller.Thread != "" && caller.Role != record.Title {
		m.byName.Add(caller.Thread, thread)
	}
	// A sub-agent may share its parent's cache key, but not its model.
	if caller.CacheKey != "" && caller.Role == record.Turn {
		m.byName.Add(caller.CacheKey, thread)
	}
}
