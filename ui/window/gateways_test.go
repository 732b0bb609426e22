package window

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

func TestGatewaysAreUsedReorderedAndRemoved(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Gateways", "Add gateway", "Custom gateway")
	u.fill("URL", proxytest.Start(t, &proxytest.Gateway{}).URL)
	u.fill("Name", "ONE")
	u.click("Connect")
	u.sees("There is already a gateway named")
	u.fill("Name", "two")
	u.click("Connect", "Use", "More for two")
	u.clickText("Move up")
	u.idle()
	if s := u.stored(); s.Active != "two" || s.Gateways[0].Name != "two" {
		t.Fatalf("active %s, first %s", s.Active, s.Gateways[0].Name)
	}
	for _, name := range []string{"two", "one"} {
		u.click("More for " + name)
		u.clickText("Remove…")
		u.press(fyne.KeyReturn) // Enter must not agree.
		u.click("Remove")
		u.idle()
		if name == "two" {
			u.sees("No gateway chosen")
		}
	}
	u.sees("No gateways yet")
}

func TestGatewayEditsReachTheGateway(t *testing.T) {
	u := newUser(t)
	g := u.addGateway("one", &proxytest.Gateway{})
	u.startService()
	u.launch().click("Gateways", "Edit")
	u.sees("Saved in the keychain")
	if strings.Contains(u.text(), testKey) {
		t.Fatal("the key is shown")
	}
	u.fill("Name", "renamed")
	u.click("Advanced")
	u.choose("Preset", "SGLang")
	u.fill("Extra headers", "X-Team research")
	u.fill("Extra body fields", `provider = {"sort": "price"}`)
	u.click("Advanced", "Save")
	u.sees("Line 1 needs a name") // The fold opens again.
	u.fill("Extra headers", "X-Team: research\r\n\r\n")
	u.click("Add a secret header")
	u.fill("Header", "x-org-token")
	u.fill("Value", "hush-hush")
	u.click("Add", "Quirks for all its models")
	u.choose("token_cap", "max_completion_tokens")
	u.must(u.install.Editor.EditGateway(t.Context(), "one", editor.Secrets{}, func(g *settings.Gateway) { g.Proxy = "direct" }))
	u.sees("| direct |")
	u.click("Save")
	u.sees("renamed", "Add gateway")

	u.until("the proxy to follow", func() bool { return u.data.live.Status.Active == "renamed/coder" })
	u.send("patchbay")
	if got := g.Last(); got.Header.Get("X-Team") != "research" || got.Header.Get("X-Org-Token") != "hush-hush" || got.Field("provider.sort") != "price" {
		t.Errorf("the gateway got %v and %s", got.Header, got.Body)
	}
	file, _ := os.ReadFile(u.install.Home.File())
	if saved := u.stored().Find("renamed"); saved.Proxy != "direct" || saved.Preset != "sglang" || saved.Flags["token_cap"] != "max_completion_tokens" || strings.Contains(string(file), "hush") {
		t.Errorf("the settings are:\n%s", file)
	}

	u.click("Edit", "Remove key", "Advanced", "Remove", "Save")
	u.idle()
	if saved := u.stored().Find("renamed"); saved.HasKey() || len(saved.SecretHeaders) > 0 {
		t.Errorf("secrets are left: %+v", saved)
	}
}

func TestUnsavedEditsAreNotLostSilently(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Gateways", "Edit")
	u.fill("Name", "draft")
	for _, leave := range []func(){func() { u.press(fyne.KeyEscape) }, func() { u.click("Usage") }, u.close} {
		leave()
		u.sees("Discard your changes?")
		u.press(fyne.KeyEscape)
		u.sees("draft")
	}
	u.close()
	u.click("Discard")
	if !u.closed || u.stored().Find("one") == nil {
		t.Errorf("closed=%v, gateways %v", u.closed, u.stored().Gateways)
	}
}

func TestTestGivesVerdictsAndLessonsCanBeForgotten(t *testing.T) {
	u := newUser(t)
	g := u.addGateway("one", &proxytest.Gateway{Dialect: proxytest.Dialect{Rules: []proxytest.Rule{proxytest.NoFields("stream_options")}}})
	u.launch().click("Gateways", "Test")
	u.sees("spends about 10,000 tokens")
	if len(g.Requests()) > 0 {
		t.Fatal("tokens were spent before the user agreed")
	}
	u.click("Run test")
	u.sees("Key", "Stream", "failed.") // The script calls no tool.
	u.click("Close", "Edit")
	u.sees("omit = stream_options")
	u.click("Forget")
	u.seesNo("omit = stream_options")
	if lessons := u.install.Store.State().Lessons; len(lessons) > 0 {
		t.Errorf("still learned: %v", lessons)
	}
}

func TestTabVisitsAFormInOrder(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Gateways", "Edit")
	u.fill("Name", "one")
	var order []string
	for range 8 {
		u.native.Canvas().FocusNext()
		order = append(order, nameOf(u.native.Canvas().Focused().(fyne.CanvasObject)))
	}
	if got, want := strings.Join(order, ", "), "URL, Remove key, API key, Budget, Advanced, Quirks for all its models, Cancel, Save"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMenusWorkByKeyboard(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.addGateway("two", &proxytest.Gateway{})
	u.launch().click("Gateways")
	u.native.Canvas().Focus(u.find("More for one").(fyne.Focusable))
	for _, key := range []fyne.KeyName{fyne.KeySpace, fyne.KeyEscape, fyne.KeyReturn, fyne.KeyDown, fyne.KeyDown, fyne.KeyReturn} {
		u.press(key)
	}
	u.idle()
	if u.stored().Gateways[0].Name != "two" {
		t.Error("the gateway did not move down")
	}
}

func TestAStoppedSaveKeepsTheEdit(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Gateways", "Edit")
	u.fill("Name", "renamed")
	release := u.holdSaves()
	u.click("Save", "Stop")
	release()
	u.idle()
	if u.stored().Find("one") == nil || strings.Contains(u.text(), "canceled") {
		t.Fatalf("the save went on, or failed: %s", u.text())
	}
	u.click("Save")
	u.sees("Add gateway", "renamed")
}

func TestAnEditMadeDuringASaveStays(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	u.launch().click("Gateways", "Edit", "Advanced")
	u.fill("Name", "renamed")
	u.click("Save")
	u.fill("Outbound proxy", "direct")
	u.sees("except for your latest edit")
	u.click("Save")
	u.idle()
	if saved := u.stored().Find("renamed"); saved == nil || saved.Proxy != "direct" {
		t.Errorf("saved %+v", saved)
	}
}
