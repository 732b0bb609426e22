package app

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// quietAfter is how long after the last work memory goes back to the system.
const quietAfter = 3 * time.Second

// idler runs once after each burst of work, and then sleeps until midnight.
type idler struct {
	mu       sync.Mutex
	quiet    *time.Timer
	midnight *time.Timer
}

// init arranges for newDay to be called when today's totals start again.
func (i *idler) init(newDay func()) {
	i.midnight = time.AfterFunc(untilMidnight(), newDay)
	i.quiet = time.AfterFunc(quietAfter, func() {
		runtime.GC() // pooled buffers survive one collection
		debug.FreeOSMemory()
		i.reset(&i.midnight, untilMidnight())
	})
}

func untilMidnight() time.Duration {
	year, month, day := time.Now().Date()
	return time.Until(time.Date(year, month, day+1, 0, 0, 1, 0, time.Local))
}

func (i *idler) touch() { i.reset(&i.quiet, quietAfter) }

func (i *idler) reset(timer **time.Timer, after time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if *timer != nil {
		(*timer).Reset(after)
	}
}

func (i *idler) stop() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.quiet.Stop()
	i.midnight.Stop()
	i.quiet, i.midnight = nil, nil
}
