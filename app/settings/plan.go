package settings

import (
	"errors"
	"fmt"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// IsPlan reports whether the gateway is the user's ChatGPT plan.
func (g *Gateway) IsPlan() bool { return g.FindPreset().IsPlan() }

// validatePlan keeps the login that is borrowed from Codex at ChatGPT, and its requests as Codex made them.
func (g *Gateway) validatePlan() error {
	if !g.IsPlan() {
		return nil
	}
	switch home := gateway.Origin(g.FindPreset().URL); {
	case gateway.Origin(g.URL) != home && !gateway.OnLoopback(g.URL):
		return g.fault("url", fmt.Errorf("the ChatGPT login is sent only to %s, or to this computer for tests", home))
	case g.HasKey() || len(g.SecretHeaders) > 0 || g.AuthHeader != "":
		return g.fault("key", errors.New("the ChatGPT plan takes no key, since it uses the login of Codex; an API key belongs to the preset openai"))
	case len(g.Headers) > 0:
		return g.fault("headers", errors.New("the ChatGPT plan gets only the headers that Codex sends"))
	case g.Protocol != "" && g.Protocol != string(profile.Responses):
		return g.fault("protocol", errors.New("the ChatGPT plan speaks only responses"))
	}
	return nil
}
