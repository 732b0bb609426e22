package catalog

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

func wirePaths() map[profile.Wire]string {
	return map[profile.Wire]string{profile.Chat: "/chat/completions", profile.Anthropic: "/messages", profile.Responses: "/responses"}
}

// Probed is what ProbeWires found. A wire whose answer proved nothing is in neither list.
type Probed struct{ Served, Missing []profile.Wire }

// Explain says that the gateway lacks a wire, and what it has instead.
func (p Probed) Explain(wire profile.Wire) string {
	var served []string
	for _, other := range p.Served {
		served = append(served, wirePaths()[other])
	}
	if len(served) == 0 {
		return "it has no " + wirePaths()[wire] + " at this URL, and no other endpoint for models was found"
	}
	return "it has no " + wirePaths()[wire] + ", only " + strings.Join(served, " and ")
}

// ProbeWires finds which endpoints a gateway has. It posts an empty object to
// each, which names no model and so costs nothing. A vendor's own address is
// not asked, because its preset says what it has.
func ProbeWires(ctx context.Context, g *gateway.Gateway) Probed {
	if profile.PresetForURL(g.URL) != nil || g.Preset.IsPlan() || g.Wire == profile.Gemini || g.Preset != nil && g.Preset.NoList {
		return Probed{}
	}
	wires := []profile.Wire{profile.Chat, profile.Anthropic, profile.Responses}
	answers := make([]probeAnswer, len(wires))
	var probes sync.WaitGroup
	for i, wire := range wires {
		probes.Go(func() { answers[i] = probeWire(ctx, g, wire) })
	}
	probes.Wait()
	var found Probed
	for i, answer := range answers {
		switch answer {
		case wireServed:
			found.Served = append(found.Served, wires[i])
		case wireMissing:
			found.Missing = append(found.Missing, wires[i])
		case wireUnknown:
		}
	}
	return found
}

type probeAnswer int

const (
	wireUnknown probeAnswer = iota
	wireServed
	wireMissing
)

func probeWire(ctx context.Context, g *gateway.Gateway, wire profile.Wire) probeAnswer {
	body, status, failure := send(ctx, g, gateway.Call{Wire: wire, URL: g.Endpoint(wire, wirePaths()[wire]), Body: [][]byte{[]byte("{}")}})
	switch {
	case failure != nil:
		return wireUnknown
	case LacksEndpoint(status, errorMessage(body)):
		return wireMissing
	case status == http.StatusOK && strings.HasPrefix(http.DetectContentType(body), "text/html"):
		// A relay's web page answers at every path that its API lacks.
		return wireMissing
	case slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, status):
		return wireServed
	}
	return wireUnknown
}

// LacksEndpoint reports whether an HTTP error means that there is no such
// endpoint. A 404 that speaks of a model or a deployment comes from an endpoint that is there.
func LacksEndpoint(status int, message string) bool {
	message = strings.ToLower(message)
	aboutModel := strings.Contains(message, "model") || strings.Contains(message, "deployment")
	return status == http.StatusNotFound && !aboutModel || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented
}
