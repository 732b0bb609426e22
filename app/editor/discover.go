package editor

import (
	"context"
	"errors"
	"time"

	"patchbay/app/codexsync"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/vault"
	"patchbay/proxy/catalog"
)

// briefDiscoveryLimit is how long a command waits for a list that it can do without.
const briefDiscoveryLimit = 2 * time.Second

// planDiscoveryLimit also leaves time to start Codex for its login.
const planDiscoveryLimit = 30 * time.Second

// Discover asks a gateway for its models and stores the outcome. A failure
// keeps the last good list.
func (e *Editor) Discover(ctx context.Context, name string) error {
	s, _ := e.home.Current()
	g, err := s.Gateway(name)
	if err != nil {
		return err
	}
	_, err = e.DiscoverGateway(ctx, g)
	return err
}

// discoverBriefly is for commands that succeed without a list.
func (e *Editor) discoverBriefly(ctx context.Context, g *settings.Gateway) (notes Notes) {
	if g.KeyCommand != "" {
		// The command has a time limit of its own. Discovery then finds its key, or its failure, waiting.
		_, _ = e.vault.KeyFromCommand(ctx, vault.ForGateway(g))
	}
	limit := briefDiscoveryLimit
	if g.IsPlan() {
		limit = planDiscoveryLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if _, err := e.DiscoverGateway(ctx, g); err != nil && !errors.Is(err, context.Canceled) {
		notes.add("Saved, but %v.", err)
	}
	return notes
}

// chooseModel writes down a gateway's first model, so that a later list never
// changes it behind the user's back.
func (e *Editor) chooseModel(g *settings.Gateway, listing *catalog.Listing) error {
	if g.Model != "" || listing.DefaultModel() == "" {
		e.syncCodex(codexsync.Change{ModelList: true})
		return nil
	}
	return e.update(func(s *settings.Settings) error {
		if now := s.Find(g.Name); now != nil && now.Model == "" && now.URL == listing.URL {
			now.Model = listing.DefaultModel()
		}
		return nil
	})
}

// DiscoverGateway is Discover for a caller that holds the gateway's settings and
// wants the outcome.
func (e *Editor) DiscoverGateway(ctx context.Context, g *settings.Gateway) (store.Discovery, error) {
	found, err := e.store.Discover(ctx, g)
	if err == nil && found.Listing != nil {
		err = e.chooseModel(g, found.Listing)
	}
	return found, err
}

// CheckActiveGateway briefly asks the active gateway for its models if it has
// never been asked, or if down says that it was down, and reports whether it did.
func (e *Editor) CheckActiveGateway(ctx context.Context, down bool) (asked bool) {
	s, _ := e.home.Current()
	g := s.ActiveGateway()
	if g == nil || !down && !e.store.LastDiscovery(g).At.IsZero() {
		return false
	}
	e.discoverBriefly(ctx, g) // The outcome is stored, and shows in the status.
	return true
}
