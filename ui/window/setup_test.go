package window

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/ui/window/kit"
)

func (u *user) codexConfig() string {
	content, _ := os.ReadFile(u.data.codex.Path)
	return string(content)
}

func TestFirstRunByKeyboardChecksTheKeyBeforeSaving(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey})
	u := newUser(t).launch()
	u.fill("Search", "DEEP seek")
	u.seesNo("OpenRouter")
	u.press(fyne.KeyReturn)
	u.sees("Connect DeepSeek", "Get a key")
	u.click("More options")
	u.fill("URL", g.URL)
	u.press(fyne.KeyReturn)
	u.sees("DeepSeek needs a key")

	u.fill("API key", "sk-wrong")
	u.press(fyne.KeyReturn)
	u.sees("refused the key")
	if len(u.stored().Gateways) > 0 {
		t.Fatal("a gateway with a wrong key was saved")
	}
	u.toolkit.Clipboard().SetContent(" " + testKey + "\n")
	u.native.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutPaste{Clipboard: u.toolkit.Clipboard()})
	u.press(fyne.KeyReturn)
	u.sees("Connected to deepseek", "coder")
	u.press(fyne.KeyReturn)
	u.sees("Codex uses Patchbay")
	u.press(fyne.KeyReturn)
	u.sees("Active model")
	if saved := u.stored().ActiveGateway(); !saved.KeyStored || saved.Model != "coder" || !strings.Contains(u.codexConfig(), `model_provider = "patchbay"`) {
		t.Errorf("saved %+v, and Codex has:\n%s", saved, u.codexConfig())
	}
}

func TestARunningLocalServerComesFirst(t *testing.T) {
	vllm, _ := profile.FindPreset("vllm")
	g := proxytest.Start(t, &proxytest.Gateway{})
	u := newUser(t).launch(catalog.LocalServer{Preset: vllm, URL: g.URL})
	u.sees("Running on this computer")
	u.press(fyne.KeyReturn)
	u.sees("Connect vLLM", g.URL)
	u.click("Connect", "Skip for now")
	if saved := u.stored().ActiveGateway(); saved.URL != g.URL || saved.HasKey() || u.codexConfig() != "" {
		t.Errorf("saved %+v, and Codex has %q", saved, u.codexConfig())
	}
}

func TestASilentGatewayCanBeStoppedAndABrokenOneAddedAnyway(t *testing.T) {
	asked, hungUp := make(chan bool, 1), make(chan bool, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/silent") {
			http.NotFound(w, r)
			return
		}
		asked <- true
		<-r.Context().Done()
		hungUp <- true
	}))
	defer server.Close()
	u := newUser(t).launch()
	u.fill("Search", server.URL+"/silent/v1")
	u.click("Use this URL", "Connect")
	<-asked
	u.click("Stop")
	<-hungUp
	u.fill("URL", server.URL)
	u.click("Connect")
	u.find("Add anyway")
	u.fill("Name", "afterthought")
	u.click("Add anyway")
	u.sees("The gateway has listed no model")
	if u.stored().Find("afterthought") == nil {
		t.Error("the name typed after the failure was lost")
	}
}

func TestAnEditMadeWhileTheGatewayIsAskedCounts(t *testing.T) {
	u := newUser(t).launch()
	u.fill("Search", proxytest.Start(t, &proxytest.Gateway{}).URL)
	u.click("Use this URL", "Connect")
	u.fill("Name", "afterthought")
	u.sees("the form has changed")
	u.click("Connect")
	u.sees("Connected to afterthought")
}

func TestAMissingKeychainIsExplainedBesideTheKey(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey})
	breakKeychain(t, errors.New("no such service"))
	u := newUser(t).launch()
	u.click("Custom gateway")
	u.fill("URL", g.URL)
	u.fill("API key", testKey)
	u.click("Connect")
	u.sees("no such service")
	t.Setenv("MY_KEY", testKey)
	u.fill("API key", "")
	u.click("More options")
	u.fill("Key variable", "MY_KEY")
	u.click("Connect")
	u.sees("Connected to custom")
}

func TestAKeyTypedAfterAURLStaysHidden(t *testing.T) {
	g := proxytest.Start(t, &proxytest.Gateway{Key: testKey})
	for _, box := range []string{"Search", "URL"} {
		u := newUser(t).launch()
		if box == "URL" {
			u.click("Custom gateway")
		}
		u.fill(box, g.URL)
		u.press(fyne.KeyReturn)
		test.Type(u.native.Canvas().Focused(), testKey)
		if url, key := u.find("URL").(*kit.Entry).Text, u.find("API key").(*kit.Entry).Text; url != g.URL || key != testKey {
			t.Errorf("from %s, the URL box holds %q and the key box %q", box, url, key)
		}
	}
}
