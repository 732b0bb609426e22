package transfer

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"patchbay/app/codexconfig"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

func wantOffers(t *testing.T, got []Offer, err error, want ...Offer) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Offer{}, "Source")); err != nil || diff != "" {
		t.Errorf("error %v; offers differ:\n%s", err, diff)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func scratchUser(t *testing.T) codexconfig.Config {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, home)
	}
	return codexconfig.Config{CodexHome: filepath.Join(home, ".codex"), DataDir: filepath.Join(home, "data"), Binary: "/bin/patchbay", Address: "127.0.0.1:1"}
}

const codexFile = `model = "big"
model_provider = "azure"
model_context_window = 400000
[model_providers.azure]
base_url = "https://acme.example/openai"
env_key = "ACME_KEY"
query_params = { api-version = "2026-01-01" }
http_headers = { X-Team = "blue", "x-api-key" = "made-up-header" }
env_http_headers = { X-Org = "ACME_ORG" }
[model_providers.bare]
base_url = "https://bare.example"
wire_api = "chat"
http_headers = { Authorization = "Bearer made-up-key" }
[model_providers."My Vault"]
base_url = "https://vault.example/v1"
auth = { command = "/opt/my tools/token", args = ["--for", "it's"] }
[model_providers.relay]
base_url = "https://relay.example/v1"
requires_openai_auth = true
`

func codexOffers() []Offer {
	return []Offer{
		{Gateway: settings.Gateway{Name: "my-vault", URL: "https://vault.example/v1", Protocol: "responses"}, Local: Local{KeyCommand: `'/opt/my tools/token' --for 'it'"'"'s'`}},
		{
			Gateway: settings.Gateway{
				Name: "azure", URL: "https://acme.example/openai?api-version=2026-01-01", Protocol: "responses", Model: "big",
				Headers: settings.Values{"X-Team": "blue"}, Models: map[string]settings.Values{"big": {"context_window": "400000"}},
			},
			Secrets: gateway.Secrets{Headers: map[string]string{"X-Api-Key": "made-up-header"}},
			Local:   Local{KeyVariable: "ACME_KEY", HeaderVariables: map[string]string{"X-Org": "ACME_ORG"}}, Current: true,
		},
		{Gateway: settings.Gateway{Name: "bare", URL: "https://bare.example/responses", Protocol: "chat"}, Secrets: gateway.Secrets{Key: "made-up-key"}},
		{Gateway: settings.Gateway{Name: "relay", URL: "https://relay.example/v1", Protocol: "responses"}, NeedsKey: true},
	}
}

func TestCodexProvidersAsSavedOnWindows(t *testing.T) {
	offers, err := ReadFile(write(t, filepath.Join(t.TempDir(), "config.toml"), "\ufeff"+strings.ReplaceAll(codexFile, "\n", "\r\n")))
	wantOffers(t, offers, err, codexOffers()...)
}

func TestOwnProvidersAreFoundAfterConfigureAndInProfiles(t *testing.T) {
	codex := scratchUser(t)
	offers, err := Own(codex)
	wantOffers(t, offers, err)

	write(t, codex.Path(), codexFile)
	write(t, filepath.Join(codex.CodexHome, "quick.config.toml"), "model_provider = 'relay'\nmodel = 'small'")
	if _, err := codex.Configure(); err != nil {
		t.Fatal(err)
	}
	want := codexOffers()
	want[3].Gateway.Model = "small"
	offers, err = Own(codex)
	wantOffers(t, offers, err, want...)
}

func TestAKeyInAnAuthCommandStaysOutOfTheSettings(t *testing.T) {
	offers, err := Read(`model_providers.a = { base_url = "https://a.example/v1", auth = { command = "/bin/echo", args = ["made-up"] } }
model_providers.b = { base_url = "https://b.example/v1", auth = { command = "sh", args = ["-c", "echo sk-made-up-0123456789"] } }`, "")
	wantOffers(t, offers, err,
		Offer{Gateway: settings.Gateway{Name: "a", URL: "https://a.example/v1", Protocol: "responses"}, Secrets: gateway.Secrets{Key: "made-up"}},
		Offer{Gateway: settings.Gateway{Name: "b", URL: "https://b.example/v1", Protocol: "responses"}, Unusable: "its auth command holds a key, which would be saved in a file"})
}

func TestSwitchDatabase(t *testing.T) {
	offers, err := ReadFile("testdata/cc-switch.db")
	wantOffers(t, offers, err,
		Offer{Gateway: settings.Gateway{Name: "openai-official"}, Unusable: "it is the ChatGPT login, which `patchbay gateway add chatgpt` adds"},
		Offer{Gateway: settings.Gateway{Name: "中转-relay", URL: "https://relay.example/v1", Protocol: "responses", Model: "big"}, Secrets: gateway.Secrets{Key: "made-up-relay-key"}, Current: true},
		Offer{Secrets: gateway.Secrets{Key: "made-up-chat-key"}, Gateway: settings.Gateway{
			Name: "chatty", URL: "https://chat.example", Protocol: "chat", Headers: settings.Values{"X-Team": "a"}, Body: settings.Body{"top_k": "3"},
			Models: map[string]settings.Values{"m": {"display_name": "M", "context_window": "200000"}},
		}},
		Offer{Gateway: settings.Gateway{Name: "copilot", URL: "https://copilot.example/responses", Protocol: "responses"}, Unusable: "it is a login that cc-switch holds, not a key"},
		Offer{Gateway: settings.Gateway{Name: "broken"}, Unusable: "its entry has a form that Patchbay does not know"},
	)
}

func TestAnUnreadableSourceDoesNotHideTheOther(t *testing.T) {
	codex := scratchUser(t)
	write(t, codex.Path(), "experimental_bearer_token = made-up-secret")
	write(t, filepath.Join(codex.CodexHome, "..", ".cc-switch", "config.json"),
		`{"version":2,"codex":{"current":"a","providers":{"a":{"name":"Direct","settingsConfig":{"auth":{"OPENAI_API_KEY":"made-up"},"config":"model='m'"}}}}}`)
	offers, err := Own(codex)
	wantOffers(t, offers, nil, Offer{Gateway: settings.Gateway{Name: "direct", Preset: "openai", Model: "m"}, Secrets: gateway.Secrets{Key: "made-up"}, Current: true})
	if err == nil || !strings.Contains(err.Error(), "config.toml: line 1") || strings.Contains(err.Error(), "made") {
		t.Errorf("the error is %v", err)
	}
}

func TestLinks(t *testing.T) {
	const start = "ccswitch://v1/import?resource=provider&app=codex&name=My%20Relay"
	embedded := base64.StdEncoding.EncodeToString([]byte(`{"auth":{"OPENAI_API_KEY":"made-up"},"config":"model='m' #>>>???\nmodel_provider='c'\n[model_providers.c]\nbase_url='https://relay.example/v1'"}`))
	for _, link := range []string{
		start + "&endpoint=https%3A%2F%2Frelay.example%2Fv1,https://second.example&apiKey=made-up&model=m",
		` "` + start + "&amp;endpoint=https://relay.example/v1&amp;apiKey=made-up&amp;model=m\"\r\n",
		start + "&config=" + embedded,
	} {
		offers, err := Read(link, "")
		wantOffers(t, offers, err, Offer{Gateway: settings.Gateway{Name: "my-relay", URL: "https://relay.example/v1", Protocol: "responses", Model: "m"}, Secrets: gateway.Secrets{Key: "made-up"}})
	}
}

func TestBadInputNamesItsFaultAndQuotesNoKey(t *testing.T) {
	for text, want := range map[string]string{
		"ccswitch://v2/import?apiKey=made-up":                                         "should start with",
		"ccswitch://v1/import?resource=provider&app=claude&apiKey=made-up":            `its app "claude"`,
		"ccswitch://v1/import?resource=provider&app=codex&configUrl=http://x.example": "is not fetched",
		"ccswitch://v1/import?resource=provider&app=codex&config=made-up":             "cut off",
		`{"codex": made-up}`:               "not valid",
		"made-up-key":                      "line 1",
		"patchbay_export = 2\ngateway = 5": "newer Patchbay",
		"patchbay_export = 1\n[[gateway]]\nkeychain='made-up'": "gateway.keychain is not something",
		"version = 1\n[[gateway]]\nname = 'made-up'":           "`patchbay export`",
	} {
		if _, err := Read(text, "file"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "made") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestExportHoldsNothingPersonalAndOpensAgain(t *testing.T) {
	s := &settings.Settings{Active: "work", Gateways: []*settings.Gateway{
		{
			Name: "work", URL: "https://llm.example/v1", Protocol: "chat", Model: "big", Proxy: "http://127.0.0.1:7890",
			Credential:    settings.Credential{KeyEnv: "WORK_KEY", KeyEnvFor: "https://llm.example", Keychain: "work.abcdefgh"},
			SecretHeaders: []string{"X-Secret"}, Headers: settings.Values{"X-Team": "blue", "X-Path": `C:\Users\ann\code`},
			Models: map[string]settings.Values{"big": {"context_window": "200000", "fallback": "local/small", "base_instructions": "Read /Users/ann/notes."}},
		},
		{Name: "local", URL: "http://127.0.0.1:8080/v1", Model: "/home/ann/m.gguf", Models: map[string]settings.Values{"/home/ann/m.gguf": {}}},
	}}
	text, leftOut, err := Export(s)
	sample, _ := os.ReadFile("testdata/export-v1.toml")
	if diff := cmp.Diff(string(sample), string(text)); err != nil || diff != "" {
		t.Errorf("error %v; the file differs:\n%s", err, diff)
	}
	if diff := cmp.Diff([]string{"X-Path of work", "base_instructions of work/big", "a model of local"}, leftOut); diff != "" {
		t.Error(diff)
	}
	offers, err := ReadFile("testdata/export-v1.toml")
	wantOffers(t, offers, err,
		Offer{Current: true, NeedsKey: true, NeedsHeaders: []string{"X-Secret"}, Local: Local{KeyVariable: "WORK_KEY"}, Gateway: settings.Gateway{
			Name: "work", URL: "https://llm.example/v1", Protocol: "chat", Model: "big", Headers: settings.Values{"X-Team": "blue"},
			Models: map[string]settings.Values{"big": {"context_window": "200000", "fallback": "local/small"}},
		}},
		Offer{Gateway: settings.Gateway{Name: "local", URL: "http://127.0.0.1:8080/v1"}},
	)
}
