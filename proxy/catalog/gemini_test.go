package catalog

import (
	"context"
	"fmt"
	"testing"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

func TestAutoFindsAServerThatSpeaksOnlyGemini(t *testing.T) {
	server := &proxytest.Gateway{Key: "secret", Wires: []profile.Wire{profile.Gemini}, Path: "/v1beta"}
	for i := range 120 {
		server.Models = append(server.Models, proxytest.Model{ID: fmt.Sprint("tuned-", i), Extra: `{"supportedGenerationMethods":["predict"]}`})
	}
	server.Models = append(server.Models, proxytest.Model{ID: "coder", Window: 300_000, Extra: `{"displayName":"Coder","outputTokenLimit":9000}`})
	g := &gateway.Gateway{Name: "g", URL: proxytest.Start(t, server).URL}
	g.Secrets = func(context.Context) (gateway.Secrets, error) { return gateway.Secrets{Key: "secret"}, nil }
	listing, err := Discover(t.Context(), g)
	if err != nil || len(listing.Models) != 121 {
		t.Fatalf("got %+v, %v", listing, err)
	}
	m := Build(Input{Sources: []Source{{Gateway: g, Listing: listing}}, Active: "g"}).Active()
	if m.ID != "coder" || m.ContextWindow != 300_000 || m.ChooseWire(nil).Wire != profile.Gemini {
		t.Errorf("got %s with a window of %d over %s", m.ID, m.ContextWindow, m.ChooseWire(nil).Wire)
	}
}

func TestAutoTakesGeminisOwnAPIWhereARelayListsIt(t *testing.T) {
	for entry, want := range map[string]string{
		`"id":"gemini-3.7-flash","supported_endpoint_types":["openai","gemini"]`: "gemini [chat anthropic responses]",
		`"id":"glm-5.3","supported_endpoint_types":["openai","gemini"]`:          "chat [anthropic responses]",
		`"id":"gemini-3.7-flash"`: "chat [anthropic responses gemini]",
	} {
		if got := wiresOf(discovered(t, "", routes{"/v1/models": `{"data":[{` + entry + `}]}`}).Active().ChooseWire(nil)); got != want {
			t.Errorf("%s: %s", entry, got)
		}
	}
}

func TestVertexOffersItsUsualModelsOnceItAnswers(t *testing.T) {
	listing, err := Discover(t.Context(), serve(t, "vertex", routes{"/v1/models": `{}`}))
	if err != nil || listing.KeyUnchecked || listing.DefaultModel() != "gemini-3.1-pro-preview" {
		t.Errorf("got %+v, %v", listing, err)
	}
	expectFault(t, t.Context(), serve(t, "vertex", answering(403, `{"error":{"message":"The API is disabled in project acme."}}`)), record.BadKey, "disabled in project acme")
	expectFault(t, t.Context(), serve(t, "vertex", answering(503, `{}`)), record.Outage, "HTTP 503")
}
