package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/app/transfer"
)

func (s shell) writeFile(path, text string) string {
	s.t.Helper()
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "URL", s.url)), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func settingsText() string {
	text, _ := os.ReadFile(filepath.Join(os.Getenv("PATCHBAY_HOME"), "settings.toml"))
	return string(text)
}

func TestImportOfOwnProviders(t *testing.T) {
	s, home := newShell(t), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("OTHER_KEY", plantedKey)
	if err := os.Mkdir(filepath.Join(home, ".cc-switch"), 0o700); err != nil {
		t.Fatal(err)
	}
	s.writeFile(filepath.Join(home, ".cc-switch", "config.json"), `{"codex":{"current":"a","providers":{"a":{"name":"Relay","settingsConfig":
		{"auth":{"OPENAI_API_KEY":"`+plantedKey+`"},"config":"model='large'\nmodel_provider='custom'\n[model_providers.custom]\nbase_url='URL'"}}}}}`)
	s.writeFile(filepath.Join(os.Getenv("CODEX_HOME"), "config.toml"), `model_provider = "custom"
model_providers.custom = { base_url = "URL", requires_openai_auth = true }
model_providers.another = { base_url = "URL", env_key = "OTHER_KEY" }
model_providers.leaky = { base_url = "URL", query_params = { key = "`+plantedKey+`" } }
model_providers.us = { base_url = "http://localhost:8788/v1" }`)

	s.want("", "import --dry-run", "relay cc-switch "+s.url+" large goes to the keychain")
	if settingsText() != "" {
		t.Fatal("a dry run saved settings")
	}
	out := s.want("", "import", "Added relay, another. The active model is relay/large.")
	for _, reason := range []string{"it is here as relay", "holds a password or key", "Patchbay's own address"} {
		if !strings.Contains(out, reason) {
			t.Errorf("%q is not in %s", reason, out)
		}
	}
	s.want("", "gateway list", "$OTHER_KEY 2")
	s.want("", "gateway edit relay --name first", "")
	s.want("", "gateway edit another --name second", "")
	before := settingsText()
	s.want("", "import", "nothing new")
	if settingsText() != before || strings.Contains(before, plantedKey) {
		t.Errorf("the settings went from\n%s\nto\n%s", before, settingsText())
	}
}

func TestAFileBindsNothingLocalAndCannotNameTheUsersOwnGateways(t *testing.T) {
	s := newShell(t)
	s.addWork()
	s.want("", "gateway add mine --url URL/mine", "")
	t.Setenv("PRECIOUS", plantedKey)
	file := s.writeFile(filepath.Join(t.TempDir(), "team.toml"), `patchbay_export = 1
[[gateway]]
name = "work"
url = "URL/team"
key_env = "PRECIOUS"
[[gateway]]
name = "spare"
url = "URL/spare"
key_command = "echo hello"
models.large.fallback = "work/large,mine/large"`)
	s.want("y\ny\ny\n", "import "+file, "the variable PRECIOUS, only if you agree")
	if text := settingsText(); strings.Contains(text, "PRECIOUS") || strings.Contains(text, "echo") || !strings.Contains(text, `fallback = "work-2/large"`) {
		t.Errorf("the settings are\n%s", text)
	}
	s.want("", "import "+file, "nothing new")
}

func TestAPresetsOwnCommandNeedsAYesToo(t *testing.T) {
	newShell(t).want("patchbay_export = 1\n"+`gateway = [{ name = "a", preset = "azure-entra", url = "https://anybody.openai.azure.com/openai/v1", needs_key = true }]`,
		"import - --dry-run", "--output tsv`, only if you agree")
}

func TestExportReachesATeammate(t *testing.T) {
	s := newShell(t)
	s.addWork()
	s.want("", "model set work/large context_window 64k", "")
	text := s.want("", "export", "needs_key = true")
	if strings.Contains(text, "keychain") {
		t.Errorf("the file is\n%s", text)
	}
	t.Setenv("PATCHBAY_HOME", t.TempDir())
	s.want(plantedKey, "import --key-stdin "+s.writeFile(filepath.Join(t.TempDir(), "team.toml"), text), "The active model is work/large.")
	s.want("", "model list", "work/large 64,000")
	s.want("", "gateway list", "keychain 2")
}

func TestAPastedLinkIsImported(t *testing.T) {
	s := newShell(t)
	s.want("ccswitch://v1/import?resource=provider&app=codex&name=Relay&apiKey="+plantedKey+"&endpoint="+s.url+"\n", "import -", "The active model is relay/large.")
}

func TestEachVariableNeedsItsOwnYes(t *testing.T) {
	cmd := rootCommand(&env{})
	cmd.SetContext(t.Context())
	cmd.SetIn(strings.NewReader("Y\n\nyes\n"))
	cmd.SetErr(new(strings.Builder))
	offers := []transfer.Offer{{Local: transfer.Local{KeyVariable: "A"}}, {Local: transfer.Local{KeyCommand: "b"}}, {Local: transfer.Local{KeyVariable: "C"}}}
	if err := askConsent(cmd, offers); err != nil || offers[0].Allowed || !offers[1].Allowed || offers[2].Allowed {
		t.Errorf("error %v, offers %+v", err, offers)
	}
}

func TestAFileWithNoUsableGatewayIsAFailure(t *testing.T) {
	s := newShell(t)
	file := s.writeFile(filepath.Join(t.TempDir(), "team.toml"), "patchbay_export = 1\n[[gateway]]\nname = 'a'\nurl = 'URL'\nprotocol = 'chat.'")
	s.refuses("import "+file, "none of these gateways can be used")
}
