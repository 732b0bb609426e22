package gateway

import (
	"regexp"
	"strings"
	"sync"

	"patchbay/proxy/profile"
)

// conventions are how the requests of one wire are addressed and authorised.
type conventions struct {
	keyHeader string
	headers   map[string]string
	// version is added to a base URL that names none, since some vendors publish theirs without it.
	version string
}

func conventionsOf(wire profile.Wire) conventions {
	switch wire {
	case profile.Anthropic:
		return conventions{keyHeader: "X-Api-Key", headers: map[string]string{"Anthropic-Version": "2023-06-01"}, version: "/v1"}
	case profile.Gemini:
		return conventions{keyHeader: "X-Goog-Api-Key", version: "/v1beta"}
	}
	return conventions{keyHeader: "Authorization"}
}

var versionInPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^/]/v1((alpha|beta)\d*)?$|/locations/[^/]+$`) })

// Endpoint returns the URL of path, such as "/models", on a wire.
func (g *Gateway) Endpoint(wire profile.Wire, path string) string {
	base, query, hasQuery := strings.Cut(g.Preset.BaseURL(g.URL, wire), "?")
	trimmed := trimEndpoint(base)
	if wire == profile.Gemini && g.DefaultWire() == profile.Auto && strings.HasSuffix(trimmed, "/v1") {
		// A relay that was added by its OpenAI-style URL serves Gemini beside that, under Google's version.
		trimmed += "beta"
	}
	if trimmed == base && !versionInPath().MatchString(base) {
		trimmed += conventionsOf(wire).version
	}
	if !hasQuery {
		return trimmed + path
	}
	if strings.Contains(path, "?") {
		return trimmed + path + "&" + query
	}
	return trimmed + path + "?" + query
}
