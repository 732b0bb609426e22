package store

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

func (st *Store) discoveryFile() datafile.Cache[map[string]Discovery] {
	return datafile.Cache[map[string]Discovery]{Path: st.Home.Path("models.json"), Version: 1}
}

// Fingerprint returns a text that changes whenever a gateway might answer differently.
func Fingerprint(g *settings.Gateway) string {
	setup := fmt.Appendf(nil, "%q %v", []any{g.URL, g.Preset, g.Protocol, g.AuthHeader, g.Proxy, g.Headers}, g.Credential)
	if g.SignIn != (settings.SignIn{}) { // Without one, the fingerprints that earlier releases stored still match.
		setup = fmt.Appendf(setup, " %q", g.SignIn)
	}
	sum := sha256.Sum256(setup)
	return fmt.Sprintf("%x", sum[:8])
}

// validFor drops the parts that describe a gateway's earlier settings.
func (d Discovery) validFor(g *settings.Gateway) Discovery {
	if d.Listing != nil && d.Listing.URL != g.URL {
		d.Listing = nil
	}
	if d.Setup != Fingerprint(g) {
		return Discovery{Listing: d.Listing}
	}
	return d
}

// Discover asks a gateway for its models and stores the outcome. A failure keeps
// the last good list. The outcome is returned even if it could not be stored.
func (st *Store) Discover(ctx context.Context, g *settings.Gateway) (Discovery, error) {
	listing, err := catalog.Discover(ctx, st.Connect(g))
	if errors.Is(ctx.Err(), context.Canceled) {
		return Discovery{}, ctx.Err()
	}
	found := Discovery{Listing: listing, At: time.Now(), Setup: Fingerprint(g)}
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok {
		found.Fault, found.Error = failure.Fault, failure.Message
	}
	storeErr := st.discoveryFile().Update(func(all *map[string]Discovery) {
		// The gateway may have been edited or removed while it was being asked.
		current, _ := st.Home.Current()
		if now := current.Find(g.Name); now == nil || Fingerprint(now) != found.Setup {
			return
		}
		if found.Listing = listing.After((*all)[g.Name].validFor(g).Listing); found.Listing == nil {
			found.Listing = catalog.AssumedListing(st.Connect(g))
		}
		st.describe(found.Listing, g.FindPreset())
		if *all == nil {
			*all = map[string]Discovery{}
		}
		(*all)[g.Name] = found
	})
	return found, errors.Join(err, storeErr)
}

// LastDiscovery returns what a gateway answered last, if its settings are unchanged since.
func (st *Store) LastDiscovery(g *settings.Gateway) Discovery {
	stored, _ := st.discoveryFile().Read() // An unreadable file is the same as no answer.
	return stored[g.Name].validFor(g)
}

// ModelsFile returns the path of the file that holds the gateways' lists.
func (st *Store) ModelsFile() string { return st.discoveryFile().Path }
