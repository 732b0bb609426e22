package service

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// releaseAfterRequest is longer than the gaps within a task, in which the next
	// request would only have to fetch the memory again.
	releaseAfterRequest = time.Minute
	// releaseAfterHousekeeping lets the steps of a start or a reload count as one.
	releaseAfterHousekeeping = 3 * time.Second
)

// collectLessOften suits a process that keeps two megabytes and reads one with each
// request, for which Go's default would collect every time. Near the soft limit it
// collects as often as it must, so that a huge request does not take five times its size.
func collectLessOften() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(256 << 20)
}

// releaseMemory collects twice, because what the libraries keep in pools survives one collection.
func releaseMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}

// memoryReleaser gives memory back to the system once after each spell of work,
// and never while a request is running.
type memoryReleaser struct {
	mu          sync.Mutex
	timer       *time.Timer
	requests    int
	lastRequest time.Time // when the latest one ended
	stopped     bool
}

func newMemoryReleaser(release func()) *memoryReleaser {
	return &memoryReleaser{timer: time.AfterFunc(releaseAfterHousekeeping, release)}
}

func (m *memoryReleaser) requestBegan() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	m.timer.Stop()
}

func (m *memoryReleaser) requestEnded() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests--
	m.lastRequest = time.Now()
	m.schedule()
}

// afterHousekeeping is called after work that no request waits for.
func (m *memoryReleaser) afterHousekeeping() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.schedule()
}

func (m *memoryReleaser) schedule() {
	if m.requests == 0 && !m.stopped {
		m.timer.Reset(max(releaseAfterHousekeeping, time.Until(m.lastRequest.Add(releaseAfterRequest))))
	}
}

func (m *memoryReleaser) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = true
	m.timer.Stop()
}
