package app

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// Lists are refreshed when a request finds them this old, never by a timer.
const (
	listLifetime   = 10 * time.Minute
	outageLifetime = 5 * time.Second // a local server often starts after Patchbay
	// hurryPace keeps a server that never tells its running window from being asked at every request.
	hurryPace = time.Minute
)

// refresher decides when to ask each gateway for its models.
type refresher struct {
	due atomic.Int64 // Unix time at which the first list expires

	mu       sync.Mutex
	attempts map[string]*attempt  // by gateway
	hurried  map[string]time.Time // by slug
}

type attempt struct {
	setup    string
	expires  time.Time // zero while it runs
	outdated bool      // to be repeated as soon as it has ended
}

func (a *attempt) isOver() bool {
	return !a.expires.IsZero() && (a.outdated || time.Now().After(a.expires))
}

// confirmWindow asks a local server again while a model is loaded, since only
// then does it tell the window that it really runs.
func (s *Service) confirmWindow(m *catalog.Model) {
	r := &s.refresher
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.attempts[m.Gateway]; last != nil && time.Since(r.hurried[m.Slug]) > hurryPace {
		last.outdated, r.hurried[m.Slug] = true, time.Now()
		poke(s.wake)
	}
}

func (r *refresher) isDue() bool { return time.Now().UnixMilli() >= r.due.Load() }

// refresh starts a discovery, each in its own goroutine, for every gateway that needs one.
func (s *Service) refresh(ctx context.Context) {
	r := &s.refresher
	r.mu.Lock()
	defer r.mu.Unlock()
	due := time.Now().Add(listLifetime)
	attempts := map[string]*attempt{}
	for _, g := range s.state.Load().Settings.Gateways {
		last := r.attempts[g.Name]
		switch {
		case last == nil || last.setup != setupOf(g) || last.isOver():
			last = &attempt{setup: setupOf(g)}
			s.workers.Go(func() { s.rediscover(ctx, g, last) })
		case !last.expires.IsZero() && last.expires.Before(due):
			due = last.expires
		}
		attempts[g.Name] = last
	}
	r.attempts = attempts
	r.due.Store(due.UnixMilli())
}

// findModel serves a request that needs the active gateway's first model, which
// it lacked because it was down or slow when last asked.
func (s *Service) findModel(ctx context.Context) (err error) {
	if g := s.Current().Settings.ActiveGateway(); g != nil {
		if _, err = s.discover(ctx, g); err != nil {
			err = fmt.Errorf("%w. You can name a model in the window or with `patchbay use %s`", err, g.Slug("MODEL"))
		}
	}
	if s.reload(); s.Current().Catalog.Active() != nil {
		return nil
	}
	return err
}

func (s *Service) rediscover(ctx context.Context, g *settings.Gateway, try *attempt) {
	found, err := s.discover(ctx, g)
	if err != nil && ctx.Err() == nil && found.Error != s.state.Load().Discoveries[g.Name].Error {
		s.log.Warn("discovery failed", "gateway", g.Name, "error", err)
	}
	lifetime := listLifetime
	if found.Fault == record.Outage {
		lifetime = outageLifetime
	}
	s.refresher.mu.Lock()
	defer s.refresher.mu.Unlock()
	try.expires = time.Now().Add(lifetime)
	s.refresher.due.Store(min(s.refresher.due.Load(), try.expires.UnixMilli()))
	if try.outdated {
		poke(s.wake)
	}
	s.idle.touch()
}
