package scenario

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// overTLS serves a handler under a private authority, and says how the proxy reaches it.
func overTLS(t *testing.T, name string, handler http.Handler) *gateway.Gateway {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return &gateway.Gateway{Name: name, URL: server.URL + "/v1", Wire: profile.Chat, Certificates: func() (gateway.Certificates, error) {
		return gateway.Certificates{Authority: string(server.Certificate().Raw)}, nil
	}}
}

func TestConnectionIsReadyWhenCodexStartsAndAfterASwitch(t *testing.T) {
	seen := make(chan string, 16)
	watched := func(name string) *gateway.Gateway {
		return overTLS(t, name, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- name + " " + r.Method }))
	}
	next := func() string {
		select {
		case request := <-seen:
			return request
		case <-time.After(time.Minute):
			return "nothing"
		}
	}
	first, second := watched("first"), watched("second")
	r := newRig(t, &proxytest.Gateway{}, configure("coder", first, second))
	listModels := func() {
		request := httptest.NewRequest(http.MethodGet, r.url+"/models", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		r.server.ServeHTTP(httptest.NewRecorder(), request)
	}

	listModels()
	wantEqual(t, "when Codex starts", next(), "first HEAD")
	// The gateway moves, so only the rule for an idle Codex keeps it from being asked.
	r.server.SetConfig(configure("coder", watched("first"), second))
	listModels()
	r.server.SetConfig(configure("coder", second, first))
	wantEqual(t, "after an idle Codex's list and a switch", next(), "second HEAD")
	wantEqual(t, "further requests", len(seen), 0)
}

func TestCertificateErrorSaysSoAndIsNotWaitedOut(t *testing.T) {
	model := &proxytest.Gateway{}
	g := overTLS(t, "acme", model)
	trusting := *g
	r := newRig(t, model, configure("coder", &trusting))
	r.complete(asking("hi"))

	g.Certificates = nil
	r.server.SetConfig(configure("coder", g))
	got := r.ask(asking("hi"))
	wantIn(t, "error", got.Error.Code+" "+got.Error.Message, "invalid_prompt", "has a certificate problem", "unknown authority", "--ca-cert")
}
