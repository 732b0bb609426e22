package window

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/proxy/proxytest"
	"patchbay/proxy/proxytest/plantest"
	"patchbay/ui/i18n"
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

// scriptedCodex has a login and one old thread. The real Codex is tested in app/e2e.
const scriptedCodex = `#!/bin/sh
id=0
while read -r line; do
	id=$((id + 1))
	case $line in
	*initialize*) result='{"userAgent":"patchbay/1.2.3"}' ;;
	*getAuthStatus*) result='{"authMethod":"chatgpt","authToken":"TOKEN"}' ;;
	*'"archived":false'*) result='{"data":[{"id":"1","name":"Mend the parser","modelProvider":"openai","updatedAt":1790000000}]}' ;;
	*thread/fork*) result='{"thread":{"id":"2","name":"Mend the parser"}}' ;;
	*) result='{}' ;;
	esac
	echo "{\"id\":$id,\"result\":$result}"
done
`

// movingIn visits the plan, the old threads and the import, on an installation that is set up.
func (r tour) movingIn() {
	if runtime.GOOS == "windows" {
		return
	}
	plan, programs := plantest.Start(r.TB, &plantest.Backend{}), r.TempDir()
	r.Setenv("PATH", programs)
	r.writeFile(filepath.Join(programs, "codex"), strings.Replace(scriptedCodex, "TOKEN", plan.Tokens()[0], 1))
	r.check(os.MkdirAll(filepath.Join(os.Getenv("CODEX_HOME"), "sessions"), 0o700))

	r.click("Gateways", "Add gateway", "ChatGPT plan")
	r.stop("plan-connect")
	r.click("More options")
	r.fill("URL", plan.URL)
	r.click("Connect")
	r.sees(plantest.LiteModel)
	r.until("the plan's limits", func() bool {
		r.askThePlan()
		return len(r.data.live.Status.Limits) > 0
	})
	r.click("Home")
	r.sees("Untried on the live service", i18n.T("%d-hour limit", 5), i18n.T("%d-day limit", 7), "42%")
	r.stop("home-plan")

	r.click("Bring threads…")
	r.sees("Mend the parser")
	r.stop("threads")
	r.click("Bring to Patchbay")
	r.sees(i18n.Count(1, "Brought %s thread to Patchbay.", "Brought %s threads to Patchbay."))

	r.click("Close", "Gateways", "Add gateway", "Import…")
	r.fill("Link or file", r.writeFile(filepath.Join(programs, "team.toml"), `patchbay_export = 1
gateway = [{ name = "team", url = "https://llm.example/v1", model = "big", key_env = "TEAM_KEY" }, { name = "mine", preset = "chatgpt", url = "`+plan.URL+`" }]`))
	r.click("Read")
	r.sees("TEAM_KEY")
	r.stop("import")
}

func (u *user) askThePlan() {
	token, err := u.install.Home.Token()
	u.check(err)
	body := `{"model":"chatgpt/` + plantest.LiteModel + `","input":"Hello","stream":true,"store":false}`
	request, err := http.NewRequest(http.MethodPost, "http://"+u.stored().Listen+"/v1/responses", strings.NewReader(body))
	u.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "X-Codex-Turn-Metadata": {"{}"}, "Originator": {"codex"}}
	response, err := http.DefaultClient.Do(request)
	u.check(err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	u.check(err)
}
