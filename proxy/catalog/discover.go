package catalog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// Limits on one discovery.
const (
	discoveryTimeout = 30 * time.Second
	largestAnswer    = 32 << 20
	mostPages        = 100
	mostModels       = 20_000
)

const refusedKey = "refused the key"

// DiscoveryError says why a gateway gave no list. Its message holds no secret.
type DiscoveryError struct {
	// Fault is BadKey if the key is refused or cannot be used, Refused if the
	// gateway answers but has no list, and otherwise Outage, RateLimit or Quota.
	Fault   record.Fault
	Message string
}

func (e *DiscoveryError) Error() string { return e.Message }

// Discover asks a gateway for its models. A hosted preset that serves no list
// gets AssumedListing instead. Every error is a *DiscoveryError.
func Discover(ctx context.Context, g *gateway.Gateway) (*Listing, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	listing, err := describe(ctx, g)
	if err == nil {
		return listing, nil
	}
	if err.Fault == record.Refused {
		if assumed := AssumedListing(g); assumed != nil {
			return assumed, nil
		}
	}
	message := cleanText(g.Redact(ctx, err.Message))
	if strings.HasPrefix(message, refusedKey) {
		return nil, &DiscoveryError{err.Fault, fmt.Sprintf("gateway %s %.300s", g.Name, message)}
	}
	return nil, &DiscoveryError{err.Fault, fmt.Sprintf("cannot list the models of %s: %.300s", g.Name, message)}
}

// describe completes a list with the bundled data. A plan's list has everything, in the account's own order.
func describe(ctx context.Context, g *gateway.Gateway) (*Listing, *DiscoveryError) {
	if g.Preset.IsPlan() {
		return listPlan(ctx, g)
	}
	listing, err := list(ctx, g)
	if err == nil {
		listing.complete(g.Preset, loadBundle(nil))
	}
	return listing, err
}

func list(ctx context.Context, g *gateway.Gateway) (*Listing, *DiscoveryError) {
	if g.Preset != nil && g.Preset.NoList {
		listing := AssumedListing(g)
		return listing, checkKey(ctx, g, listing)
	}
	entries, overMessages, err := fetchEntries(ctx, g)
	if err == nil && isAzureCatalogue(g, entries) {
		entries, err = azureDeployments(ctx, g, entries)
	}
	if err != nil {
		return nil, err
	}
	listing := &Listing{URL: g.URL, Server: serverOf(g.Preset, entries), MessagesList: overMessages}
	seen := map[string]bool{}
	for _, entry := range entries {
		if listed := entry.listed(); !seen[listed.ID] && CheckID(listed.ID) == nil {
			seen[listed.ID] = true
			listing.Models = append(listing.Models, listed)
		}
	}
	askServer(ctx, g, entries, listing)
	if g.Preset != nil && g.Preset.PublicList {
		return listing, checkKey(ctx, g, listing)
	}
	return listing, nil
}

// fetchEntries asks again in Anthropic's and Google's way if the protocol is open, because
// a server that speaks only Messages or Gemini wants its own key header and its own path.
func fetchEntries(ctx context.Context, g *gateway.Gateway) (entries []entry, overMessages bool, err *DiscoveryError) {
	entries, err = fetchPages(ctx, g)
	if listWire(g) != profile.Auto {
		return entries, false, err
	}
	if err == nil || err.Fault != record.BadKey && err.Fault != record.Refused {
		// OpenAI's form has "object" where Anthropic's has "type", and some relays give both.
		return entries, len(entries) > 0 && entries[0].text("type") == "model" && entries[0].text("object") == "", err
	}
	messages := *g
	messages.Wire = profile.Anthropic
	if entries, again := fetchPages(ctx, &messages); again == nil {
		return entries, true, nil
	}
	gemini := *g
	gemini.Wire, gemini.URL = profile.Gemini, g.Endpoint(profile.Gemini, "")
	if entries, again := fetchPages(ctx, &gemini); again == nil {
		return entries, false, nil
	}
	return nil, false, err
}

// checkKey makes up for a list that anyone may read.
func checkKey(ctx context.Context, g *gateway.Gateway, listing *Listing) *DiscoveryError {
	listing.KeyUnchecked = true
	if g.Preset.KeyPath == "" {
		return nil
	}
	_, err := fetch(ctx, g, g.Endpoint(listWire(g), g.Preset.KeyPath), nil)
	// Where no list has been fetched, this is also the only sign that the gateway can be reached.
	if err != nil && (err.Fault == record.BadKey || g.Preset.NoList && err.Fault != record.Refused) {
		return err
	}
	listing.KeyUnchecked = err != nil
	return nil
}

// listWire is the wire on which to ask. Presets list their models on their first.
func listWire(g *gateway.Gateway) profile.Wire {
	if g.Preset != nil && g.Preset.NewWire == "" {
		return g.Preset.Wires[0]
	}
	return g.DefaultWire()
}

func fetchPages(ctx context.Context, g *gateway.Gateway) ([]entry, *DiscoveryError) {
	var entries []entry
	path := "/models"
	for range mostPages {
		body, err := fetch(ctx, g, g.Endpoint(listWire(g), path), nil)
		if err != nil {
			return nil, err
		}
		page, ok := parsePage(body)
		if !ok {
			return nil, &DiscoveryError{record.Outage, "its answer to /models is not a list of models; check the URL, or add a model by name"}
		}
		if entries = append(entries, page.entries...); len(entries) > mostModels {
			return nil, &DiscoveryError{record.Outage, fmt.Sprintf("it lists more than %d models; add those that you need by name", mostModels)}
		}
		next := "/models?" + page.nextQuery
		if page.nextQuery == "" || next == path {
			break
		}
		path = next
	}
	return entries, nil
}
