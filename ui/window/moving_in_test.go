package window

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/proxy/proxytest"
)

func (u *user) writeFile(path, text string) string {
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(text), 0o700))
	return path
}

func TestFirstRunBeginsWithTheProvidersThatCodexHas(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey})
	u := newUser(t)
	u.writeFile(filepath.Join(os.Getenv("CODEX_HOME"), "config.toml"), `model_provider = "relay"
model_providers.relay = { base_url = "`+g.URL+`", requires_openai_auth = true }
model_providers.unwanted = { base_url = "`+g.URL+`/other" }`)
	u.launch().sees("Import your gateways", g.URL)
	u.fill("API key relay", testKey)
	u.click("unwanted", "Import")
	u.sees("Added relay.", "coder")
	if saved := u.stored().Gateways; len(saved) != 1 || !saved[0].KeyStored {
		t.Errorf("saved %+v", saved)
	}
}

func TestAPastedLinkLeavesTheScreenAndIsImported(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey})
	u := newUser(t).launch()
	u.toolkit.Clipboard().SetContent("ccswitch://v1/import?resource=provider&app=codex&name=Relay&apiKey=" + testKey + "&endpoint=" + g.URL)
	u.native.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: u.toolkit.Clipboard()})
	u.sees("Import your gateways", g.URL)
	u.seesNo(testKey)
	u.press(fyne.KeyReturn)
	u.sees("Added relay.", "coder")
}

func TestAFileGetsOnlyTheVariablesThatAreTicked(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{})
	u := newUser(t).launch()
	file := u.writeFile(filepath.Join(t.TempDir(), "team.toml"), strings.ReplaceAll(`patchbay_export = 1
gateway = [{ name = "a", url = "URL/a", key_env = "KEY_A" }, { name = "b", url = "URL/b", key_env = "KEY_B" }]`, "URL", g.URL))
	u.click("Import…")
	u.sees("No gateway was found.")
	u.fill("Link or file", file)
	u.press(fyne.KeyReturn)
	u.sees("KEY_A", "KEY_B")
	u.click("Send the variable KEY_B to "+hostOf(g.URL), "Import")
	u.sees("Added a, b.")
	if saved := u.stored().Gateways; saved[0].KeyEnv != "" || saved[1].KeyEnv != "KEY_B" {
		t.Errorf("saved %+v and %+v", saved[0], saved[1])
	}
}
