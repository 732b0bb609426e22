package scenario

import (
	"fmt"
	"testing"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// byURL starts a proxy in front of a gateway of which only the address is known.
func byURL(t *testing.T, model string, g *proxytest.Gateway) *rig {
	// The rig would object to the 404s by which a wire is found.
	r := newRig(t, &proxytest.Gateway{}, configure(model, &gateway.Gateway{Name: "acme", URL: proxytest.Start(t, g).URL, Secrets: secrets}))
	r.gateway = g
	return r
}

// responsesFirst serves a model whose own API is Responses, on every wire.
func responsesFirst(t *testing.T, script proxytest.Script) *rig {
	return byURL(t, "gpt-6-sol", &proxytest.Gateway{Script: script, Dialect: proxytest.Dialect{HalfNative: true}})
}

func wiresAsked(g *proxytest.Gateway) string {
	var wires []profile.Wire
	for _, r := range g.Requests() {
		wires = append(wires, r.Wire)
	}
	return fmt.Sprint(wires)
}

func TestAutoFindsEachModelsBestWireOnce(t *testing.T) {
	for _, test := range []struct {
		model  string
		served []profile.Wire
		want   string // over two requests
	}{
		{"claude-opus-5", nil, "[anthropic anthropic]"},
		{"gpt-6-sol", nil, "[responses responses]"},
		{"deepseek-v4-pro", nil, "[chat chat]"},
		{"claude-opus-5", []profile.Wire{profile.Chat, profile.Responses}, "[anthropic chat chat]"},
		{"coder", []profile.Wire{profile.Anthropic}, "[chat anthropic anthropic]"},
		{"coder", []profile.Wire{profile.Responses}, "[chat anthropic responses responses]"},
	} {
		r := byURL(t, test.model, &proxytest.Gateway{Wires: test.served})
		r.complete(asking("hi"))
		r.complete(asking("hi"))
		wantEqual(t, fmt.Sprint(test.model, " at ", test.served), wiresAsked(r.gateway), test.want)
	}
}

func TestAutoKeepsChatUnlessTheGatewayPointsElsewhere(t *testing.T) {
	for message, want := range map[string]string{
		"The content was rejected":                                   "[chat]",
		"model is not accessible via the /chat/completions endpoint": "[chat anthropic]",
	} {
		r := byURL(t, "coder", &proxytest.Gateway{Script: proxytest.InOrder(refusing(400, message), proxytest.Reply{Text: "ok"})})
		r.ask(asking("hi"))
		wantEqual(t, message, wiresAsked(r.gateway), want)
	}
}

func TestAutoLooksAgainWhenARememberedWireHasGone(t *testing.T) {
	r := byURL(t, "coder", &proxytest.Gateway{Wires: []profile.Wire{profile.Chat}})
	config := *r.config
	config.Lessons = []profile.Lesson{{Gateway: "acme", URL: r.gateway.URL, Model: "coder", Flag: "wire", Value: "anthropic", Expires: time.Now().Add(time.Hour)}}
	r.server.SetConfig(&config)
	r.complete(asking("hi"))
	r.complete(asking("hi"))
	wantEqual(t, "wires", wiresAsked(r.gateway), "[anthropic chat chat]")
}

func TestAServerWithNoWireIsNamedAsSuch(t *testing.T) {
	r := byURL(t, "coder", &proxytest.Gateway{Wires: []profile.Wire{}})
	journal := r.watch()
	wantIn(t, "error", r.ask(asking("hi")).Error.Message, "HTTP 404", "doctor")
	wantEqual(t, "wires", wiresAsked(r.gateway), "[chat anthropic responses]")
	wantEqual(t, "learned", journal.learned(), "")
}

func TestClaudeOverMessagesWorksWithEitherKeyHeader(t *testing.T) {
	for header, value := range map[string]string{"X-Api-Key": key, "Authorization": "Bearer " + key} {
		byURL(t, "claude-opus-5", &proxytest.Gateway{Key: value, Dialect: proxytest.Dialect{KeyHeader: header}}).complete(asking("hi"))
	}
}

func TestARefusalToThinkIsLearned(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, refusing(400, `"coder" does not support thinking`), proxytest.Reply{Text: "ok"})
		journal := r.watch()
		r.complete(asking("hi").with(`"reasoning":{"effort":"medium"}`))
		wantEqual(t, "learned", journal.learned(), "no_reasoning=true")
	})
}

func TestLowCreditLowersTheOutputLimit(t *testing.T) {
	const complaint = "This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford %d."
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, refusing(402, fmt.Sprintf(complaint, 10000)), proxytest.Reply{Text: "ok"})
		r.complete(asking("hi"))
		wantEqual(t, "limit", r.gateway.Last().MaxTokens, 9000)

		r = up.playing(t, refusing(402, fmt.Sprintf(complaint, 150)), proxytest.Reply{Text: "ok"})
		wantIn(t, "with too little for an answer", r.ask(asking("hi")).Error.Message, "Top it up")
	})
}
