//go:build unix

package doctor

import (
	"strings"
	"testing"

	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// gatewayFinding points the gateway at a server with only these wires, and examines it.
func (p *setup) gatewayFinding(protocol string, wires ...profile.Wire) Finding {
	server := proxytest.Start(p, &proxytest.Gateway{Wires: append([]profile.Wire{}, wires...)})
	p.update(func(s *settings.Settings) {
		s.Gateways = []*settings.Gateway{{Name: "main", URL: server.URL, Protocol: protocol}}
	})
	finding := examination{app: p.app, state: p.app.Store.State()}.gateways(p.Context())[0]
	if spent := len(server.Requests()); spent > 0 {
		p.Errorf("the check made %d requests to a model", spent)
	}
	return finding
}

func (p *setup) wantWire(want profile.Wire) {
	p.Helper()
	state := p.app.Store.State()
	if got := state.WireOf(state.Catalog.Active()); got.Wire != want {
		p.Errorf("the protocol is %s, want %s", got, want)
	}
}

func TestAutoRemembersTheOnlyWire(t *testing.T) {
	p := newSetup(t)
	if f := p.gatewayFinding("", profile.Anthropic); f.Level != OK || !strings.Contains(f.Summary, "anthropic") {
		t.Errorf("got %+v", f)
	}
	p.check(p.app.Editor.Discover(t.Context(), "main"))
	p.wantWire(profile.Anthropic)
}

func TestAMissingWireIsNamedAndFixed(t *testing.T) {
	p := newSetup(t)
	f := p.gatewayFinding("chat", profile.Anthropic)
	if f.Level != Problem || !strings.Contains(f.Summary, "no /chat/completions, only /messages") || !f.Safe() {
		t.Fatalf("got %+v", f)
	}
	p.check(f.Apply(t.Context()))
	p.wantWire(profile.Anthropic)
}

func TestAListWithNoEndpointIsAProblem(t *testing.T) {
	if f := newSetup(t).gatewayFinding(""); f.Level != Problem || f.Apply != nil || !strings.Contains(f.Summary, "no other endpoint") {
		t.Errorf("got %+v", f)
	}
}
