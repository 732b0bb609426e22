package app

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zalando/go-keyring"

	"patchbay/app/editor"
	"patchbay/app/health"
	"patchbay/app/keychain"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/proxy/proxytest"
)

// secretsOf reads a gateway's secrets as a fresh process would.
func secretsOf(t *testing.T, a *App, name string) (editor.Secrets, error) {
	return New(a.Home).Store.State().Gateways[name].Secrets(t.Context())
}

func inKeychain(t *testing.T, id string) bool {
	_, err := keychain.New("").Get(t.Context(), id)
	return err == nil
}

func TestFirstGatewayEndsWithAnActiveModel(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", &proxytest.Gateway{Key: plantedKey})
	add(t, a, "two", listing("other"))
	check(t, a.Editor.MoveGateway("two", 0))
	state := a.Store.State()
	if state.ActiveSlug() != "one/coder" || state.Settings.Gateways[0].Name != "two" || state.Settings.Gateways[0].Model != "other" {
		t.Errorf("active %s, first %+v", state.ActiveSlug(), state.Settings.Gateways[0])
	}
	wantInNoFile(t, a, plantedKey)
}

func TestDeadGatewayIsSavedWithANote(t *testing.T) {
	a := newApp(t)
	notes, err := a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "dead", URL: freeAddress(t)}, editor.Secrets{})
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0].String(), "cannot list the models") || a.Store.State().Settings.Find("dead") == nil {
		t.Errorf("got %v, %v", notes, err)
	}
}

func TestFailedDiscoveryKeepsTheLastList(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", &proxytest.Gateway{Key: plantedKey})
	notes := must(a.Editor.EditGateway(t.Context(), "work", editor.Secrets{Key: "sk-wrong-key"}, func(*settings.Gateway) {}))
	problems := a.Client.Live(t.Context()).Status.Problems
	if len(notes) != 1 || !a.Store.State().Catalog.Active().Listed || len(problems) != 1 || problems[0].Kind != health.KeyProblem {
		t.Errorf("notes %v, problems %v", notes, problems)
	}
}

func TestKeyIsCleanedReplacedAndRemoved(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", &proxytest.Gateway{})
	edit := func(given editor.Secrets, change func(*settings.Gateway)) string {
		must(a.Editor.EditGateway(t.Context(), "work", given, change))
		return a.Store.State().Settings.Find("work").Keychain
	}
	first := edit(editor.Secrets{Key: "\ufeff \"Bearer " + plantedKey + "\"\u200b\r\n"}, func(*settings.Gateway) {})
	second := edit(editor.Secrets{Headers: map[string]string{"x-team-token": "Basic planted-too"}}, func(*settings.Gateway) {})
	want := editor.Secrets{Key: plantedKey, Headers: map[string]string{"X-Team-Token": "Basic planted-too"}}
	if diff := cmp.Diff(want, must(secretsOf(t, a, "work"))); diff != "" || inKeychain(t, first) {
		t.Errorf("old item kept: %t; %s", inKeychain(t, first), diff)
	}
	if unchanged := edit(editor.Secrets{}, func(g *settings.Gateway) { g.Protocol = "auto" }); unchanged != second {
		t.Error("an unrelated edit touched the keychain")
	}
	third := edit(editor.Secrets{}, func(g *settings.Gateway) { g.KeyStored = false })
	if item := must(keychain.New("").Get(t.Context(), third)); item.Key != "" || len(item.Headers) != 1 {
		t.Errorf("after dropping the key: %+v", item)
	}
	wantInNoFile(t, a, "planted")
	must(a.Editor.RemoveGateway(t.Context(), "work"))
	if inKeychain(t, third) {
		t.Error("the secrets outlived their gateway")
	}
}

func TestStoredKeyStaysWithItsOrigin(t *testing.T) {
	a := newApp(t)
	home, elsewhere := add(t, a, "work", &proxytest.Gateway{Key: plantedKey}), proxytest.Start(t, &proxytest.Gateway{})
	move := func(url string) error {
		_, err := a.Editor.EditGateway(t.Context(), "work", editor.Secrets{}, func(g *settings.Gateway) { g.URL = url })
		return err
	}
	wantField(t, move(elsewhere.URL), "key", "is not sent to")
	moved := *a.Store.State().Settings.Find("work")
	moved.URL = elsewhere.URL
	_, err := a.Editor.Probe(t.Context(), moved, editor.Secrets{})
	wantField(t, err, "key", "is not sent to")

	byHand := strings.Replace(string(must(os.ReadFile(a.Home.File()))), home.URL, elsewhere.URL, 1)
	check(t, os.WriteFile(a.Home.File(), []byte(byHand), 0o600))
	_, err = secretsOf(t, a, "work")
	wantError(t, err, "is not sent to")
	wantRemedy(t, err, remedy.Remedy{Action: remedy.SetKey, Gateway: "work"})

	check(t, move(home.URL+"/other-path"))
	if must(secretsOf(t, a, "work")).Key != plantedKey {
		t.Error("the key was lost on the way back")
	}
}

func TestKeyVariableStaysWithItsOrigin(t *testing.T) {
	t.Setenv("WORK_KEY", plantedKey)
	a, home, elsewhere := newApp(t), proxytest.Start(t, &proxytest.Gateway{}), proxytest.Start(t, &proxytest.Gateway{})
	must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: home.URL, Credential: settings.Credential{KeyEnv: "WORK_KEY"}}, editor.Secrets{}))
	saved := must(os.ReadFile(a.Home.File()))
	check(t, os.WriteFile(a.Home.File(), []byte(strings.Replace(string(saved), home.URL, elsewhere.URL, 1)), 0o600))
	_, err := secretsOf(t, a, "work")
	wantError(t, err, "is not sent to")
	wantRemedy(t, err, remedy.Remedy{Action: remedy.NameKeyVariable, Gateway: "work", Subject: "WORK_KEY"})

	check(t, os.WriteFile(a.Home.File(), saved, 0o600))
	notes := must(a.Editor.EditGateway(t.Context(), "work", editor.Secrets{}, func(g *settings.Gateway) { g.URL = elsewhere.URL }))
	if len(notes) != 1 || !strings.Contains(notes[0].String(), "has no key now") || a.Store.State().Gateways["work"].Secrets != nil {
		t.Errorf("the key followed the URL; notes %v", notes)
	}
	must(a.Editor.EditGateway(t.Context(), "work", editor.Secrets{}, func(g *settings.Gateway) { g.KeyEnv = "WORK_KEY" }))
	if must(secretsOf(t, a, "work")).Key != plantedKey {
		t.Error("naming the variable again did not give the key")
	}
}

func TestSearchKeyVariableStaysWithItsService(t *testing.T) {
	t.Setenv("SEARCH_KEY", plantedKey)
	a := newApp(t)
	for _, step := range []struct {
		key, value string
		given      bool
	}{
		{"search.key_env", "SEARCH_KEY", true}, {"search.provider", "tavily", true},
		{"search.provider", "brave", false}, {"search.key_env", "SEARCH_KEY", true},
	} {
		notes := must(a.Editor.Set(t.Context(), step.key, step.value))
		secrets, _ := a.Store.Vault.Reader(vault.ForSearch(&a.Store.State().Settings.Search))(t.Context())
		if given := secrets.Key == plantedKey; given != step.given || given != (notes == nil) {
			t.Errorf("after %s = %s: given %t, notes %v", step.key, step.value, given, notes)
		}
	}
}

func TestMovingAwayFromTheChosenModelIsNoted(t *testing.T) {
	a, elsewhere := newApp(t), proxytest.Start(t, listing("new"))
	add(t, a, "work", listing("old"))
	notes := must(a.Editor.EditGateway(t.Context(), "work", editor.Secrets{}, func(g *settings.Gateway) { g.URL = elsewhere.URL }))
	if len(notes) != 1 || !strings.Contains(notes[0].String(), "such as work/new") {
		t.Errorf("notes %v", notes)
	}
}

func TestNoGatewayTakesOverFromARemovedOne(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", listing("m"))
	add(t, a, "two", listing("m"))
	must(a.Editor.RemoveGateway(t.Context(), "one"))
	must(a.Editor.Set(t.Context(), "appearance", "dark"))
	_, err := a.Store.State().Model("patchbay")
	wantError(t, err, "no model is active")
	add(t, a, "three", listing("m"))
	if active := a.Store.State().ActiveSlug(); active != "three/m" {
		t.Errorf("after adding another: %q", active)
	}
}

func TestRefusedGatewayLeavesNothingBehind(t *testing.T) {
	a := newApp(t)
	url := proxytest.Start(t, &proxytest.Gateway{}).URL
	for _, c := range []struct {
		gateway          settings.Gateway
		key, field, want string
	}{
		{settings.Gateway{Name: "a", URL: url}, "two\nlines", "key", "line break"},
		{settings.Gateway{Name: "a", URL: url}, strings.Repeat("k", vault.MaxKeyLength+1), "key", "longer than"},
		{settings.Gateway{Name: "a", URL: url + "?key=" + plantedKey}, "", "url", "holds a password or key"},
		{settings.Gateway{Name: "a", URL: url, Headers: settings.Values{"X-Api-Key": plantedKey}}, "", "headers", "secret header"},
		{settings.Gateway{Name: "a/b", URL: url}, plantedKey, "name", "slash"},
	} {
		_, err := a.Editor.AddGateway(t.Context(), c.gateway, editor.Secrets{Key: c.key})
		wantField(t, err, c.field, c.want)
	}
	if gateways := a.Store.State().Settings.Gateways; len(gateways) > 0 {
		t.Errorf("saved %+v", gateways[0])
	}
}

func TestOnlyStoredKeysNeedAKeychain(t *testing.T) {
	keyring.MockInitWithError(errors.New("no such service"))
	t.Cleanup(keyring.MockInit)
	t.Setenv("WORK_KEY", plantedKey+"\n")
	a, g := newApp(t), proxytest.Start(t, &proxytest.Gateway{Key: plantedKey})
	_, err := a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, editor.Secrets{Key: plantedKey})
	wantField(t, err, "key", "keychain")
	wantRemedy(t, err, remedy.Remedy{Action: remedy.UseKeyVariable})

	added := must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: g.URL, Credential: settings.Credential{KeyEnv: "WORK_KEY"}}, editor.Secrets{}))
	wantInNoFile(t, a, plantedKey)
	t.Setenv("WORK_KEY", "")
	_, err = secretsOf(t, a, "work")
	wantError(t, err, "WORK_KEY")
	if removed := must(a.Editor.RemoveGateway(t.Context(), "work")); added != nil || removed != nil {
		t.Error(added, removed)
	}
}

func TestProbeChecksTheKeyAndSavesNothing(t *testing.T) {
	a, g := newApp(t), proxytest.Start(t, &proxytest.Gateway{Key: plantedKey})
	_, err := a.Editor.Probe(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, editor.Secrets{Key: "sk-wrong-key"})
	wantField(t, err, "key", "refused")
	found := must(a.Editor.Probe(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, editor.Secrets{Key: plantedKey}))
	if found.DefaultModel() != proxytest.DefaultModel || len(a.Store.State().Settings.Gateways) > 0 {
		t.Errorf("found %+v", found)
	}
}

func TestRenameAndRemoveCarryThrough(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", &proxytest.Gateway{Key: plantedKey})
	add(t, a, "two", listing("m", "spare"))
	must(a.Editor.Set(t.Context(), "vision_model", "one/coder"))
	must(a.Editor.SetModel(t.Context(), "two/m", map[string]string{"fallback": "one/coder, two/spare"}))
	mentions := func() string {
		state := a.Store.State()
		return state.ActiveSlug() + " " + state.Settings.VisionModel + " " + strings.Join(must(state.Model("two/m")).Fallback, ",")
	}
	must(a.Editor.Use(t.Context(), "two/m"))
	must(a.Editor.Use(t.Context(), "one"))
	must(a.Editor.EditGateway(t.Context(), "ONE", editor.Secrets{}, func(g *settings.Gateway) { g.Name = "uno" }))
	if got := mentions(); got != "uno/coder uno/coder uno/coder,two/spare" || !a.Store.State().Catalog.Active().Listed || must(secretsOf(t, a, "uno")).Key != plantedKey {
		t.Errorf("after renaming: %s", got)
	}
	notes := must(a.Editor.RemoveGateway(t.Context(), "uno"))
	if got := mentions(); got != "  two/spare" || len(notes) != 1 {
		t.Errorf("after removing: %s; %v", got, notes)
	}
}

func TestSearchKeyStaysWithItsService(t *testing.T) {
	a := newApp(t)
	_, err := a.Editor.SetSearchKey(t.Context(), plantedKey)
	wantField(t, err, "search.provider", "choose the service")
	must(a.Editor.Set(t.Context(), "search.provider", "tavily"))
	must(a.Editor.SetSearchKey(t.Context(), plantedKey))
	key := func() (editor.Secrets, error) {
		return a.Store.Vault.Reader(vault.ForSearch(&a.Store.State().Settings.Search))(t.Context())
	}
	if must(key()).Key != plantedKey {
		t.Error("the key was not stored")
	}
	notes := must(a.Editor.Set(t.Context(), "search.provider", "brave"))
	_, err = key()
	wantError(t, err, "saved for tavily")
	item := a.Store.State().Settings.Search.Keychain
	must(a.Editor.Set(t.Context(), "search.key_env", "BRAVE_KEY"))
	if inKeychain(t, item) || len(notes) != 1 {
		t.Errorf("item kept: %t; notes %v", inKeychain(t, item), notes)
	}
}

func TestAnotherPresetBringsItsURLButGetsNoKey(t *testing.T) {
	a := newApp(t)
	check(t, a.Home.Update(func(s *settings.Settings) error {
		s.Gateways = []*settings.Gateway{{Name: "work", Preset: "deepseek", Credential: settings.Credential{KeyStored: true}}}
		check(t, s.Gateways[0].Validate())
		return a.Store.Vault.Save(t.Context(), vault.ForGateway(s.Gateways[0]), editor.Secrets{Key: plantedKey})
	}))
	ended, cancel := context.WithCancel(t.Context())
	cancel() // whatever the outcome, no vendor is asked
	_, err := a.Editor.EditGateway(ended, "work", editor.Secrets{}, func(g *settings.Gateway) { g.Preset = "mistral" })
	wantField(t, err, "key", "is not sent to https://api.mistral.ai")
}

func TestFormerNameLastsUntilAnotherGatewayTakesIt(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", listing("m"))
	rename := func(from, to string) {
		must(a.Editor.EditGateway(t.Context(), from, editor.Secrets{}, func(g *settings.Gateway) { g.Name = to }))
	}
	resolves := func(slug, want string) {
		t.Helper()
		if m, _, err := a.Store.State().Catalog.Resolve(slug); err == nil && m.Slug != want || err != nil && want != "" {
			t.Errorf("%s gives %+v, %v; want %q", slug, m, err, want)
		}
	}
	rename("one", "two")
	rename("two", "Two")
	rename("Two", "three")
	must(a.Editor.Use(t.Context(), "one/m"))
	for _, former := range []string{"one", "two", "Two"} {
		resolves(former+"/m", "three/m")
	}
	notes := must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "one", URL: proxytest.Start(t, listing("m")).URL}, editor.Secrets{}))
	resolves("one/m", "one/m")
	must(a.Editor.RemoveGateway(t.Context(), "one"))
	resolves("one/m", "")
	if len(notes) != 1 {
		t.Errorf("notes: %v", notes)
	}
}
