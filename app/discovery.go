package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// Discovery is what came of asking one gateway for its models.
type Discovery struct {
	Listing *catalog.Listing `json:"listing,omitzero"` // the last good one, or nil
	At      time.Time        `json:"at,omitzero"`      // of the last attempt; zero if there was none
	Fault   record.Fault     `json:"fault,omitzero"`
	Error   string           `json:"error,omitzero"` // why the last attempt failed
	Setup   string           `json:"setup,omitzero"` // stands for the settings that it was made with
}

func (a *App) discoveryFile() datafile.Cache[map[string]Discovery] {
	return datafile.Cache[map[string]Discovery]{Path: a.Home.Path("models.json"), Version: 1}
}

// setupOf changes whenever a gateway might answer differently.
func setupOf(g *settings.Gateway) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %v", []any{g.URL, g.Preset, g.Protocol, g.AuthHeader, g.Proxy, g.Headers}, g.Credential))
	return fmt.Sprintf("%x", sum[:8])
}

// validFor drops the parts that describe a gateway's earlier settings.
func (d Discovery) validFor(g *settings.Gateway) Discovery {
	if d.Listing != nil && d.Listing.URL != g.URL {
		d.Listing = nil
	}
	if d.Setup != setupOf(g) {
		return Discovery{Listing: d.Listing}
	}
	return d
}

// Discover asks a gateway for its models and stores the outcome. A failure
// keeps the last good list.
func (a *App) Discover(ctx context.Context, name string) error {
	s, _ := a.Home.Current()
	g, err := s.Gateway(name)
	if err != nil {
		return err
	}
	_, err = a.discover(ctx, g)
	return err
}

func (a *App) discoverBriefly(ctx context.Context, g *settings.Gateway) (notes Notes) {
	ctx, cancel := context.WithTimeout(ctx, brieflyAsk)
	defer cancel()
	if _, err := a.discover(ctx, g); err != nil && !errors.Is(err, context.Canceled) {
		notes.add("Saved, but %v.", err)
	}
	return notes
}

// discover returns the outcome even if it could not be stored.
func (a *App) discover(ctx context.Context, g *settings.Gateway) (Discovery, error) {
	listing, err := catalog.Discover(ctx, a.connect(g))
	if errors.Is(ctx.Err(), context.Canceled) {
		return Discovery{}, ctx.Err()
	}
	found := Discovery{Listing: listing, At: time.Now(), Setup: setupOf(g)}
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok {
		found.Fault, found.Error = failure.Fault, failure.Message
	}
	storeErr := a.discoveryFile().Update(func(all *map[string]Discovery) {
		// The gateway may have been edited or removed while it was being asked.
		s, _ := a.Home.Current()
		if now := s.Find(g.Name); now == nil || setupOf(now) != found.Setup {
			return
		}
		if found.Listing = listing.After((*all)[g.Name].validFor(g).Listing); found.Listing == nil {
			found.Listing = catalog.AssumedListing(a.connect(g))
		}
		if *all == nil {
			*all = map[string]Discovery{}
		}
		(*all)[g.Name] = found
	})
	if storeErr == nil && listing != nil {
		storeErr = a.chooseModel(g, listing)
	}
	return found, errors.Join(err, storeErr)
}

// chooseModel writes down a gateway's first model, so that a later list never
// changes it behind the user's back.
func (a *App) chooseModel(g *settings.Gateway, listing *catalog.Listing) error {
	if g.Model != "" || listing.DefaultModel() == "" {
		a.expireCodexModels()
		return nil
	}
	return a.update(func(s *settings.Settings) error {
		if now := s.Find(g.Name); now != nil && now.Model == "" && now.URL == listing.URL {
			now.Model = listing.DefaultModel()
		}
		return nil
	})
}
