package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// upstream is a kind of gateway.
type upstream struct {
	name   string
	wire   profile.Wire
	preset string
	half   bool
}

var (
	chatUpstream      = upstream{name: "chat", wire: profile.Chat}
	anthropicUpstream = upstream{name: "anthropic", wire: profile.Anthropic}
	nativeUpstream    = upstream{name: "native", wire: profile.Responses, preset: "openai"}
	halfUpstream      = upstream{name: "half-native", wire: profile.Responses, half: true}
	geminiUpstream    = upstream{name: "gemini", wire: profile.Gemini}

	upstreams = []upstream{chatUpstream, anthropicUpstream, nativeUpstream, halfUpstream, geminiUpstream}
)

func onEveryWire(t *testing.T, test func(*testing.T, upstream)) {
	t.Parallel()
	for _, up := range upstreams {
		t.Run(up.name, func(t *testing.T) {
			t.Parallel()
			test(t, up)
		})
	}
}

func (h *home) addUpstream(name string, up upstream, g *proxytest.Gateway) *proxytest.Gateway {
	h.t.Helper()
	g.Wires, g.Dialect.HalfNative = []profile.Wire{up.wire}, up.half
	if up.preset != "" {
		return h.addGateway(name, up.wire, g, "--preset", up.preset)
	}
	return h.addGateway(name, up.wire, g)
}

// scene describes the usual set-up: one gateway named acme, the proxy and Codex.
type scene struct {
	upstream
	release string // empty: currentCodex
	script  proxytest.Script
	rules   []proxytest.Rule
	model   []string // FIELD, VALUE pairs for `model set`
	config  string   // tables for Codex's config.toml
}

type stage struct {
	*codex
	gateway *proxytest.Gateway
	proxy   *process
}

func (s scene) start(t *testing.T) stage {
	t.Helper()
	h := newHome(t)
	g := h.addUpstream("acme", s.upstream, &proxytest.Gateway{Script: s.script, Dialect: proxytest.Dialect{Rules: s.rules}})
	for i := 0; i < len(s.model); i += 2 {
		h.run("model", "set", "acme/"+proxytest.DefaultModel, s.model[i], s.model[i+1])
	}
	if s.release == "" {
		s.release = currentCodex
	}
	return stage{h.configureCodex(s.release, s.config), g, h.serve()}
}

// apply runs a command that changes the model list, and waits until the running
// proxy has followed.
func (h *home) apply(args ...string) {
	h.t.Helper()
	token := strings.TrimSpace(h.run("token"))
	etag := func() string {
		request, err := http.NewRequest(http.MethodGet, "http://"+h.address+"/v1/models", nil)
		check(h.t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		check(h.t, err)
		defer response.Body.Close()
		return response.Header.Get("ETag")
	}
	before := etag()
	h.run(args...)
	eventually(h.t, "the proxy to follow", func() bool { return etag() != before })
}

func (h *home) writePicture(name string) string {
	h.t.Helper()
	var encoded bytes.Buffer
	check(h.t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 32, 32))))
	return h.write(name, encoded.String())
}

// unconfined is for tests that run commands. The scripts touch only the scratch
// project, and Codex's sandbox cannot start in many containers.
const unconfined = "--sandbox=danger-full-access"

func shell(command string) proxytest.Reply {
	return proxytest.Calling("exec_command", fmt.Sprintf(`{"cmd":%q,"login":false}`, command))
}

func thinking(thought string, reply proxytest.Reply) proxytest.Reply {
	reply.Reasoning = thought
	return reply
}

func saying(text string) proxytest.Reply { return proxytest.Reply{Text: text} }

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

// results joins the tool results that a gateway was sent.
func results(r *proxytest.Request) string { return strings.Join(r.Results(), "\n") }

// thoughts joins the reasoning that came back to a gateway.
func thoughts(r *proxytest.Request) (all string) {
	for _, m := range r.Messages {
		all += m.Reasoning
	}
	return all
}
