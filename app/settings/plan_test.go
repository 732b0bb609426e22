package settings

import (
	"strings"
	"testing"
)

func TestThePlansLoginGoesOnlyToChatGPTOrLoopback(t *testing.T) {
	for want, gateways := range map[string][]Gateway{
		"": {{}, {URL: "http://127.0.0.1:9/backend-api/codex"}, {URL: "http://[::1]:9/codex"}, {URL: "https://ChatGPT.com:443/backend-api/codex"}},
		"is sent only to https://chatgpt.com": {
			{URL: "https://relay.example/backend-api/codex"}, {URL: "https://chatgpt.com.example/codex"}, {URL: "http://chatgpt.com/codex"},
			{URL: "https://chatgpt.com:8443/codex"}, {URL: "http://192.168.1.2/codex"}, {URL: "http://relay.localhost/codex"},
		},
		"takes no key":     {{Credential: Credential{KeyEnv: "KEY"}}, {SecretHeaders: []string{"Cookie"}}, {AuthHeader: "X-Key"}},
		"only the headers": {{Headers: Values{"Originator": "another"}}},
		"only responses":   {{Protocol: "chat"}},
	} {
		for _, g := range gateways {
			g.Name, g.Preset = "plan", "chatgpt"
			if err := g.Validate(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%+v: got %v, want %q", g, err, want)
			}
		}
	}
}
