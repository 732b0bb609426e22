package window

import (
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"github.com/zalando/go-keyring"

	"patchbay/app"
	"patchbay/app/autostart"
	"patchbay/app/product"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

func TestEveryKeyOfTheCommandLineHasAControl(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Settings")
	u.choose("Web search", "Brave")
	for _, key := range settings.Keys() {
		u.find(key.Label)
	}
	u.fill("Search key", testKey)
	u.press(fyne.KeyReturn)
	u.idle()
	u.sees("Saved in the keychain")
	if strings.Contains(u.text(), testKey) {
		t.Error("the key is still shown")
	}
	u.click("Vision model")
	u.press(fyne.KeyReturn)
	u.click("Show Codex's own models")
	u.choose("Appearance", "Dark")
	u.choose("Capture bodies", "For an hour")
	u.sees("On until")
	u.fill("Address", "0.0.0.0:80")
	u.press(fyne.KeyReturn)
	u.sees("not a loopback address")
	u.press(fyne.KeyEscape)
	u.seesNo("not a loopback address")
	u.fill("Stall limit", "5 min")
	u.close() // This saves the box that has the cursor.
	u.until("the window to close", func() bool { return u.closed })
	if s := u.stored(); !s.Search.KeyStored || s.VisionModel != "one/coder" || !s.ShowCodexModels || s.StallLimit.String() != "5m" || u.theme.Appearance != "dark" {
		t.Errorf("the settings are %+v", s)
	}
}

func TestStartAtLoginAndAbout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it would change the user's real Run key")
	}
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Settings", "Start at login")
	u.idle()
	if !autostart.Enabled() {
		t.Error("there is no login item")
	}
	u.click("About")
	u.sees("Version " + product.Version)
}

func TestChangingBackBeforeASaveEndsCounts(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Settings")
	release := u.holdSaves()
	u.click("Show Codex's own models", "Show Codex's own models")
	release()
	u.idle()
	if u.stored().ShowCodexModels || u.hasUnsaved() {
		t.Error("the second click was lost")
	}
}

func TestAStraySpaceDoesNotRemoveTheSearchKey(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.must(u.install.Editor.Set(t.Context(), "search.provider", "brave"))
	u.must(u.install.Editor.SetSearchKey(t.Context(), testKey))
	u.launch().click("Settings")
	u.fill("Search key", " ")
	u.press(fyne.KeyReturn)
	u.idle()
	if !u.stored().Search.KeyStored {
		t.Error("the key is gone")
	}
}

func TestTheLanguageChangesAtOnce(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Settings")
	u.sees("10m (default)")
	u.choose("Language", "Simplified Chinese")
	u.sees("主页", "语言", "登录时启动")
	if paste := lang.L("Paste"); paste != "粘贴" {
		t.Errorf("Fyne's own menu says %q", paste)
	}
	u.must(u.install.Editor.Set(t.Context(), "language", "en"))
	u.seesNo("主页")
	if u.page.section != settingsSection || lang.L("Paste") != "Paste" {
		t.Errorf("the page is %s, and Fyne's own menu says %q", u.page.section, lang.L("Paste"))
	}
}

func TestKeysThatTheKeychainLacksAreNotCalledSaved(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.must(u.install.Editor.Set(t.Context(), "search.provider", "brave"))
	u.must(u.install.Editor.SetSearchKey(t.Context(), testKey))
	breakKeychain(t, keyring.ErrNotFound)
	u.install = app.New(u.install.Home)
	u.launch().click("Gateways", "Edit")
	u.sees("Missing: paste it again")
	u.click("Settings")
	u.sees("Search key", "Missing: paste it again")
}
