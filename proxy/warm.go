package proxy

import (
	"context"
	"sync/atomic"
	"time"
)

// idleRefetch is longer than the interval at which an idle Codex fetches the list of models again.
const idleRefetch = 6 * time.Minute

// warmer opens the connection for the next turn when Codex starts and when the user switches.
type warmer struct {
	// lastList is when the models were last listed. It is nil if a turn has come since.
	lastList atomic.Pointer[time.Time]
}

func (w *warmer) sawTurn() { w.lastList.Store(nil) }

// sawList takes a request for the models as a start of Codex. One that follows
// another with no turn between comes from an idle Codex, for which nothing is asked.
func (w *warmer) sawList(config *Config) {
	if last := w.lastList.Swap(new(time.Now())); last == nil || time.Since(*last) > idleRefetch {
		warm(config)
	}
}

func (w *warmer) sawConfig(older, newer *Config) {
	if before, now := older.Catalog.Active(), newer.Catalog.Active(); now != nil && before != nil && before.Slug != now.Slug {
		warm(newer)
	}
}

func warm(config *Config) {
	if m := config.Catalog.Active(); m != nil && config.Gateways[m.Gateway] != nil {
		go config.Gateways[m.Gateway].Warm(context.Background())
	}
}
