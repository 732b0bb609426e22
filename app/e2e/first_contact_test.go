package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// addByURL adds a gateway as a user does who knows nothing but its address.
func (h *home) addByURL(name string, server http.Handler, flags ...string) {
	h.t.Helper()
	listener := httptest.NewServer(server)
	h.t.Cleanup(listener.Close)
	h.run(append([]string{"gateway", "add", name, "--url", listener.URL}, flags...)...)
}

func TestAnOrdinaryEffortKeepsThinkingOn(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	g := &proxytest.Gateway{Models: []proxytest.Model{{ID: "kimi-k2.6"}, {ID: "glm-5.2"}, {ID: "claude-opus-5"}}}
	h.addByURL("relay", g)
	h.run("use", "relay/kimi-k2.6")
	h.serve()
	c := h.configureCodex(currentCodex)

	first := c.exec("-c", usualEffort, "Hello")
	wantEqual(t, "Kimi's thinking", g.Last().Field("thinking.type"), "enabled")
	h.apply("use", "relay/claude-opus-5")
	c.exec("resume", first.thread, "-c", usualEffort, "Go on")
	wantEqual(t, "Claude's wire and effort", fmt.Sprint(g.Last().Wire, " ", g.Last().Effort), "anthropic medium")

	c.exec("--model", "relay/glm-5.2", "-c", `model_reasoning_effort="minimal"`, "Hello")
	wantEqual(t, "GLM's thinking", g.Last().Field("thinking.type")+" "+g.Last().Effort, "enabled high")
	c.exec("--model", "relay/kimi-k2.6", "-c", `model_reasoning_effort="none"`, "Hello")
	wantEqual(t, "thinking that the user turned off", g.Last().Field("thinking.type"), "disabled")
}

func TestAMessagesOnlyServerWorksByURL(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	g := &proxytest.Gateway{Wires: []profile.Wire{profile.Anthropic}, Script: twoTurnScript}
	h.addByURL("relay", g)
	h.serve()
	h.configureCodex(currentCodex).wantTwoTurns()
	wantEqual(t, "requests that found no endpoint", len(g.Refusals()), 1)
	eventually(t, "the protocol to be shown", func() bool { return strings.Contains(h.run("gateway", "list"), "auto (anthropic)") })
}

func TestGatewayTestReplacesAMissingProtocol(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.addByURL("relay", &proxytest.Gateway{Wires: []profile.Wire{profile.Anthropic}}, "--protocol", "chat")
	wantIn(t, "report", h.try("", "gateway", "test").stdout, "no /chat/completions, only /messages", "over the anthropic protocol")
	wantIn(t, "list", h.run("gateway", "list"), "auto (anthropic)")

	h.addByURL("wrong", &proxytest.Gateway{Wires: []profile.Wire{}})
	out := h.try("", "gateway", "test", "wrong")
	wantIn(t, "report", out.stdout+out.stderr, "failed the test of: protocol", "no other endpoint")
}

// ollamaLike answers as Ollama does for one model that cannot think. A window of zero means that it is not loaded.
func ollamaLike(g *proxytest.Gateway, window *atomic.Int64) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", g)
	mux.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"small:latest","owned_by":"library"}]}`)
	})
	mux.HandleFunc("/api/ps", func(w http.ResponseWriter, _ *http.Request) {
		if window.Load() == 0 {
			fmt.Fprint(w, `{"models":[]}`)
			return
		}
		fmt.Fprintf(w, `{"models":[{"name":"small:latest","context_length":%d}]}`, window.Load())
	})
	mux.HandleFunc("/api/show", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"capabilities":["completion","tools"],"model_info":{"llama.context_length":131072}}`)
	})
	return mux
}

func TestOllamaWorksByURLAsSoonAsItsWindowIsRaised(t *testing.T) {
	t.Parallel()
	h, window := newHome(t), &atomic.Int64{}
	window.Store(2048)
	g := &proxytest.Gateway{Script: twoTurnScript}
	h.addByURL("local", ollamaLike(g, window))
	h.serve()
	c := h.configureCodex(currentCodex)
	wantIn(t, "failure", c.attempt("Hello").failure, "OLLAMA_CONTEXT_LENGTH")

	window.Store(65536)
	c.exec("Thanks")
	c.wantTwoTurns()
	for _, sent := range g.Requests() {
		wantEqual(t, "wire and effort", string(sent.Wire)+sent.Effort, "chat")
	}
}

func TestAWindowFromBeforeARestartRefusesNothing(t *testing.T) {
	t.Parallel()
	h, window := newHome(t), &atomic.Int64{}
	window.Store(16384)
	h.addByURL("local", ollamaLike(&proxytest.Gateway{}, window))
	h.serve()
	c := h.configureCodex(currentCodex)
	c.exec("Hello")

	window.Store(0)
	wantEqual(t, "answer", c.exec(strings.Repeat("word ", 20_000)).answer(), "ok")
}
