package upstream

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// lastWait is how long a gateway that has finished or refused gets to send the rest.
const lastWait = 3 * time.Second

var errStalled = errors.New("stalled")

// watchdog cancels a request that makes no progress. Keep-alives are not progress.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
	// fired is kept because HTTP/2 does not report why a read was cancelled.
	fired atomic.Bool
}

func newWatchdog(limit time.Duration, cancel context.CancelCauseFunc) *watchdog {
	w := &watchdog{limit: limit}
	w.timer = time.AfterFunc(limit, func() {
		w.fired.Store(true)
		cancel(errStalled)
	})
	return w
}

func (w *watchdog) restart() { w.timer.Reset(w.limit) }
func (w *watchdog) stop()    { w.timer.Stop() }

// shorten cuts the limit to lastWait, once all that matters has come.
func (w *watchdog) shorten() {
	if w.limit > lastWait {
		w.limit = lastWait
		w.restart()
	}
}
