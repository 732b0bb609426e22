package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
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
	listing, err := list(ctx, g)
	if err == nil {
		listing.complete(g.Preset, loadBundle())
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

func list(ctx context.Context, g *gateway.Gateway) (*Listing, *DiscoveryError) {
	entries, err := fetchPages(ctx, g)
	if err != nil {
		return nil, err
	}
	listing := &Listing{URL: g.URL, Server: serverOf(g.Preset, entries)}
	seen := map[string]bool{}
	for _, entry := range entries {
		if listed := entry.listed(); !seen[listed.ID] && CheckID(listed.ID) == nil {
			seen[listed.ID] = true
			listing.Models = append(listing.Models, listed)
		}
	}
	askServer(ctx, g, listing)
	if g.Preset != nil && g.Preset.PublicList {
		return listing, checkKey(ctx, g, listing)
	}
	return listing, nil
}

// checkKey makes up for a list that anyone may read.
func checkKey(ctx context.Context, g *gateway.Gateway, listing *Listing) *DiscoveryError {
	listing.KeyUnchecked = true
	if g.Preset.KeyPath == "" {
		return nil
	}
	_, err := fetch(ctx, g, g.Endpoint(listWire(g), g.Preset.KeyPath), nil)
	if err != nil && err.Fault == record.BadKey {
		return err
	}
	listing.KeyUnchecked = err != nil
	return nil
}

// listWire is the wire on which to ask. Presets list their models on their first.
func listWire(g *gateway.Gateway) profile.Wire {
	if g.Preset != nil {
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
		next := "/models?after_id=" + url.QueryEscape(page.continuesAfter)
		if page.continuesAfter == "" || next == path {
			break
		}
		path = next
	}
	return entries, nil
}

// fetch makes a GET request, or a POST if there is a body.
func fetch(ctx context.Context, g *gateway.Gateway, address string, body []byte) ([]byte, *DiscoveryError) {
	call := gateway.Call{Wire: listWire(g), Method: http.MethodGet, URL: address}
	if body != nil {
		call.Method, call.Body = http.MethodPost, [][]byte{body}
	}
	response, err := g.Do(ctx, call)
	if err != nil {
		return nil, transportError(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch {
	case err != nil:
		return nil, transportError(err)
	case len(answer) > largestAnswer:
		return nil, &DiscoveryError{record.Outage, fmt.Sprintf("its answer is larger than %d MB", largestAnswer>>20)}
	case response.StatusCode != http.StatusOK:
		return nil, statusError(response.StatusCode, answer)
	}
	return answer, nil
}

func transportError(err error) *DiscoveryError {
	if _, ok := errors.AsType[*gateway.SetupError](err); ok {
		return &DiscoveryError{record.BadKey, err.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &DiscoveryError{record.Outage, "it did not answer in time"}
	}
	return &DiscoveryError{record.Outage, err.Error()}
}

func statusError(status int, body []byte) *DiscoveryError {
	said := fmt.Sprintf("HTTP %d", status)
	if message := errorMessage(body); message != "" {
		said += ": " + message
	}
	switch {
	// Gemini and xAI refuse a key with 400.
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusBadRequest && strings.Contains(strings.ToLower(said), "api key"):
		return &DiscoveryError{record.BadKey, refusedKey + " (" + said + ")"}
	case status == http.StatusPaymentRequired:
		return &DiscoveryError{record.Quota, said}
	case status == http.StatusTooManyRequests:
		return &DiscoveryError{record.RateLimit, said}
	case slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, status):
		return &DiscoveryError{record.Refused, "it serves no /models (" + said + "); check the URL, or add a model by name"}
	}
	return &DiscoveryError{record.Outage, said}
}

func errorMessage(body []byte) string {
	top, _ := decode[object](body)
	if wrapped, _ := decode[[]object](body); len(wrapped) > 0 {
		top = wrapped[0]
	}
	return top.text("error.message", "error", "message", "detail")
}
