package service

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"patchbay/app/internal/watch"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// Lists are refreshed when a request finds them this old, never by a timer.
const (
	listLifetime   = 10 * time.Minute
	outageLifetime = 5 * time.Second // A local server often starts after Patchbay.
	// confirmInterval keeps a server that never tells its running window from being asked at every request.
	confirmInterval = time.Minute
)

// refresher decides when to ask each gateway for its models.
type refresher struct {
	discover func(context.Context, *settings.Gateway) record.Fault
	wake     chan<- struct{} // asks the owner to call startDue
	workers  sync.WaitGroup
	due      atomic.Int64 // Unix milliseconds at which the first list expires

	mu        sync.Mutex
	latest    map[string]*refresh  // by gateway
	confirmed map[string]time.Time // by slug
}

// refresh is one asking of a gateway.
type refresh struct {
	fingerprint string    // of the gateway's settings
	expires     time.Time // zero while it runs
	repeat      bool      // It is to be repeated as soon as it has ended.
}

func (r *refresh) expired() bool {
	return !r.expires.IsZero() && (r.repeat || time.Now().After(r.expires))
}

func newRefresher(discover func(context.Context, *settings.Gateway) record.Fault, wake chan<- struct{}) *refresher {
	return &refresher{discover: discover, wake: wake, confirmed: map[string]time.Time{}}
}

// confirmWindow asks a local server again while a model is loaded, since only
// then does it tell the window that it really runs.
func (r *refresher) confirmWindow(m *catalog.Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.latest[m.Gateway]; last != nil && time.Since(r.confirmed[m.Slug]) > confirmInterval {
		last.repeat, r.confirmed[m.Slug] = true, time.Now()
		watch.Signal(r.wake)
	}
}

func (r *refresher) wakeIfDue() {
	if time.Now().UnixMilli() >= r.due.Load() {
		watch.Signal(r.wake)
	}
}

// startDue starts a discovery, each in its own goroutine, for every gateway that needs one.
func (r *refresher) startDue(ctx context.Context, gateways []*settings.Gateway) {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := time.Now().Add(listLifetime)
	latest := map[string]*refresh{}
	for _, g := range gateways {
		last := r.latest[g.Name]
		switch {
		case last == nil || last.fingerprint != store.Fingerprint(g) || last.expired():
			last = &refresh{fingerprint: store.Fingerprint(g)}
			r.workers.Go(func() { r.finish(last, r.discover(ctx, g)) })
		case !last.expires.IsZero() && last.expires.Before(due):
			due = last.expires
		}
		latest[g.Name] = last
	}
	r.latest = latest
	r.due.Store(due.UnixMilli())
}

func (r *refresher) finish(done *refresh, fault record.Fault) {
	lifetime := listLifetime
	if fault == record.Outage {
		lifetime = outageLifetime
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	done.expires = time.Now().Add(lifetime)
	r.due.Store(min(r.due.Load(), done.expires.UnixMilli()))
	if done.repeat {
		watch.Signal(r.wake)
	}
}

// wait returns once every discovery that was started has ended.
func (r *refresher) wait() { r.workers.Wait() }
