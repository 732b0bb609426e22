package scenario

import (
	"context"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"patchbay/proxy"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const token, key = "local-token", "sk-scripted-0123456789"

// upstream is a kind of gateway.
type upstream struct {
	name  string
	wire  profile.Wire
	flags profile.Flags
	half  bool
}

func upstreams() []upstream {
	return []upstream{
		{name: "chat", wire: profile.Chat},
		{name: "anthropic", wire: profile.Anthropic},
		{name: "native", wire: profile.Responses, flags: profile.Flags{"full_responses": "true"}},
		{name: "half-native", wire: profile.Responses, half: true},
		{name: "gemini", wire: profile.Gemini},
	}
}

// start serves g as this kind of gateway, and says how the proxy reaches it.
func (up upstream) start(t *testing.T, name string, g *proxytest.Gateway) *gateway.Gateway {
	g.Key, g.Wires, g.Dialect.HalfNative = key, []profile.Wire{up.wire}, up.half
	return &gateway.Gateway{Name: name, URL: proxytest.Start(t, g).URL, Wire: up.wire, Flags: up.flags, Secrets: secrets}
}

func secrets(context.Context) (gateway.Secrets, error) { return gateway.Secrets{Key: key}, nil }

// configure makes the first gateway's model active.
func configure(model string, gateways ...*gateway.Gateway) *proxy.Config {
	config := &proxy.Config{Token: token, Gateways: map[string]*gateway.Gateway{}}
	input := catalog.Input{Active: gateways[0].Name + "/" + model}
	for _, g := range gateways {
		config.Gateways[g.Name] = g
		edits := map[string]catalog.Edits{model: {"input_modalities": "text,image"}}
		input.Sources = append(input.Sources, catalog.Source{Gateway: g, Edits: edits})
	}
	config.Catalog = catalog.Build(input)
	return config
}

// rig is a proxy in front of one gateway named acme, which must refuse nothing.
type rig struct {
	client
	t       *testing.T
	gateway *proxytest.Gateway
	server  *proxy.Server
	config  *proxy.Config
}

func newRig(t *testing.T, g *proxytest.Gateway, config *proxy.Config) *rig {
	return newRigWith(t, g, config, &proxy.Server{})
}

func newRigWith(t *testing.T, g *proxytest.Gateway, config *proxy.Config, server *proxy.Server) *rig {
	r := &rig{t: t, gateway: g, server: server, config: config}
	r.server.SetConfig(config)
	listener := httptest.NewServer(r.server)
	t.Cleanup(listener.Close)
	r.client = client{http: listener.Client(), url: listener.URL + "/v1", stream: true}
	t.Cleanup(func() {
		if refusals := g.Refusals(); len(refusals) > 0 {
			t.Errorf("the gateway refused: %q", refusals)
		}
	})
	return r
}

// starter makes a rig whose gateway plays the replies in order.
type starter func(replies ...proxytest.Reply) *rig

func onEveryWire(t *testing.T, test func(*testing.T, starter)) {
	for _, up := range upstreams() {
		t.Run(up.name, func(t *testing.T) {
			t.Parallel()
			test(t, func(replies ...proxytest.Reply) *rig {
				g := &proxytest.Gateway{Script: proxytest.InOrder(replies...)}
				return newRig(t, g, configure(proxytest.DefaultModel, up.start(t, "acme", g)))
			})
		})
	}
}

// everyWay runs a test on every wire, with a streaming client and a plain one.
func everyWay(t *testing.T, test func(*testing.T, starter)) {
	for name, stream := range map[string]bool{"stream": true, "plain": false} {
		t.Run(name, func(t *testing.T) {
			onEveryWire(t, func(t *testing.T, start starter) {
				test(t, func(replies ...proxytest.Reply) *rig {
					r := start(replies...)
					r.stream = stream
					return r
				})
			})
		})
	}
}

// ask sends a request, whose answer must be well formed.
func (r *rig) ask(req request) answer {
	r.t.Helper()
	got, err := r.post(r.t.Context(), "/responses", req)
	if err != nil {
		r.t.Fatal(err)
	}
	return got
}

// complete is an ask that must complete.
func (r *rig) complete(req request) answer {
	r.t.Helper()
	got := r.ask(req)
	if got.Status != "completed" {
		r.t.Fatalf("got HTTP %d, status %q and error %+v", got.httpStatus, got.Status, got.Error)
	}
	return got
}

// codexTools has a tool of each shape that Codex declares.
func codexTools(t *testing.T) []byte {
	tools, err := os.ReadFile("testdata/tools.json")
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func wantIn(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s: %q is not in %.2000q", what, part, got)
		}
	}
}
