package gateway

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"patchbay/proxy/profile"
)

const key = "sk-te/st+0123"

func keyed(url string) *Gateway {
	return &Gateway{Name: "g", URL: url, Secrets: func(context.Context) (Secrets, error) {
		return Secrets{Key: key, Headers: map[string]string{"X-Secret": "Token second-secret"}}, nil
	}}
}

func get(t *testing.T, g *Gateway, wire profile.Wire) error {
	response, err := g.Do(t.Context(), Call{Wire: wire, Method: http.MethodGet, URL: g.Endpoint(wire, "/models")})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func TestURLsAsPeoplePasteThem(t *testing.T) {
	for pasted, want := range map[string]string{
		" https://API.example.com/v1/\r\n":                "https://api.example.com/v1/x",
		`"api.example.com"`:                               "https://api.example.com/v1/x",
		"localhost:8000":                                  "http://localhost:8000/v1/x",
		"HTTP://[::1]:1/api/v4/chat/completions":          "http://[::1]:1/api/v4/x",
		"https://example.com/chat/completions":            "https://example.com/x",
		"https://example.com/v1/responses?api-version=1#": "https://example.com/v1/x?api-version=1",
	} {
		url, err := ParseURL(pasted)
		again, _ := ParseURL(url)
		if got := (&Gateway{URL: url}).Endpoint(profile.Chat, "/x"); err != nil || got != want || again != url {
			t.Errorf("%q: got %q, then %q, %v", pasted, got, again, err)
		}
	}
	for _, pasted := range []string{"", "ftp://example.com", "https://", "https://me:secret@example.com", "example.com?api_key=secret", "a secret"} {
		if _, err := ParseURL(pasted); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", pasted, err)
		}
	}
}

func TestKeysCrossOnlyPrivateNetworksInTheClear(t *testing.T) {
	for host, allowed := range map[string]bool{
		"localhost": true, "[::1]": true, "192.168.1.2": true, "100.64.0.1": true, "box": true, "box.local": true,
		"example.com": false, "203.0.113.1": false, "[2001:db8::1]": false, "3405803777": false, "localhost.example.com": false,
	} {
		if err := CheckKeyTransport("http://" + host); (err == nil) != allowed {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestEachWireGetsItsHeader(t *testing.T) {
	var seen http.Header
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.Header }))
	defer server.Close()
	for _, test := range []struct {
		wire                    profile.Wire
		authHeader, name, value string
	}{
		{profile.Chat, "", "Authorization", "Bearer " + key}, {profile.Anthropic, "", "X-Api-Key", key},
		{profile.Anthropic, "authorization", "Authorization", "Bearer " + key}, {profile.Chat, "api-key", "Api-Key", key},
	} {
		g := keyed(server.URL)
		g.AuthHeader = test.authHeader
		if err := get(t, g, test.wire); err != nil || seen.Get(test.name) != test.value || seen.Get("X-Secret") == "" {
			t.Errorf("%+v: %v, %v", test, seen, err)
		}
	}
}

func TestSignInTokensGoAsBearerTokens(t *testing.T) {
	azure := &Gateway{Preset: &profile.Preset{AuthHeader: "api-key"}}
	for got, want := range map[[2]string]string{
		{"Azure's key", azure.keyHeader(profile.Responses, "0123abcd")}:        "api-key",
		{"Entra's token", azure.keyHeader(profile.Responses, "eyJ0.a.b")}:      "Authorization",
		{"Google's key", new(Gateway).keyHeader(profile.Gemini, "AIza0123")}:   "X-Goog-Api-Key",
		{"gcloud's token", new(Gateway).keyHeader(profile.Gemini, "ya29.012")}: "Authorization",
	} {
		if got[1] != want {
			t.Errorf("%s goes in %s", got[0], got[1])
		}
	}
}

func TestKeyNeverLeavesItsOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL+"/?k="+key, http.StatusTemporaryRedirect))
	defer server.Close()
	_, direct := keyed(server.URL).Do(t.Context(), Call{Method: http.MethodGet, URL: other.URL})
	for _, err := range []error{direct, get(t, keyed(server.URL), profile.Chat)} {
		if _, ok := errors.AsType[*SetupError](err); !ok || strings.Contains(err.Error(), key) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOutboundProxy(t *testing.T) {
	var proxied atomic.Int32
	outbound := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { proxied.Add(1) }))
	defer outbound.Close()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for setting, want := range map[string]int32{"system": 0, "Direct": 0, outbound.URL: 1} {
		proxied.Store(0)
		if err := get(t, &Gateway{URL: server.URL, Proxy: setting}, profile.Chat); err != nil || proxied.Load() != want {
			t.Errorf("%s: %d requests, %v", setting, proxied.Load(), err)
		}
	}
}

func TestConnectionsAreReused(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		var opened, version atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { version.Store(int32(r.ProtoMajor)) }))
		server.EnableHTTP2 = http2
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				opened.Add(1)
			}
		}
		server.StartTLS()
		g := keyed(server.URL)
		usePool(t, g, server, defaultTimeouts)
		for range 5 {
			if err := get(t, g, profile.Chat); err != nil {
				t.Fatal(err)
			}
		}
		if opened.Load() != 1 || http2 != (version.Load() == 2) {
			t.Errorf("HTTP/%d: %d connections", version.Load(), opened.Load())
		}
		server.Close()
	}
}
