package app

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zalando/go-keyring"

	"patchbay/app/keychain"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

// secretsOf reads a gateway's secrets as a fresh process would.
func secretsOf(t *testing.T, a *App, name string) (Secrets, error) {
	return New(a.Home).State().gateways[name].Secrets(t.Context())
}

func inKeychain(t *testing.T, id string) bool {
	_, err := keychain.New("").Get(t.Context(), id)
	return err == nil
}

func TestFirstGatewayEndsWithAnActiveModel(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", &proxytest.Gateway{Key: plantedKey})
	add(t, a, "two", listing("other"))
	check(t, a.MoveGateway("two", 0))
	state := a.State()
	if state.ActiveSlug() != "one/coder" || state.Settings.Gateways[0].Name != "two" || state.Settings.Gateways[0].Model != "other" {
		t.Errorf("active %s, first %+v", state.ActiveSlug(), state.Settings.Gateways[0])
	}
	wantInNoFile(t, a, plantedKey)
}

func TestDeadGatewayIsSavedWithANote(t *testing.T) {
	a := newApp(t)
	notes, err := a.AddGateway(t.Context(), settings.Gateway{Name: "dead", URL: freeAddress(t)}, Secrets{})
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], "cannot list the models") || a.State().Settings.Find("dead") == nil {
		t.Errorf("got %v, %v", notes, err)
	}
}

func TestFailedDiscoveryKeepsTheLastList(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", &proxytest.Gateway{Key: plantedKey})
	notes := must(a.EditGateway(t.Context(), "work", Secrets{Key: "sk-wrong-key"}, func(*settings.Gateway) {}))
	problems := a.Live(t.Context()).Status.Problems
	if len(notes) != 1 || !a.State().Catalog.Active().Listed || len(problems) != 1 || problems[0].Kind != KeyProblem {
		t.Errorf("notes %v, problems %v", notes, problems)
	}
}

func TestKeyIsCleanedReplacedAndRemoved(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", &proxytest.Gateway{})
	edit := func(given Secrets, change func(*settings.Gateway)) string {
		must(a.EditGateway(t.Context(), "work", given, change))
		return a.State().Settings.Find("work").Keychain
	}
	first := edit(Secrets{Key: "\ufeff \"Bearer " + plantedKey + "\"\u200b\r\n"}, func(*settings.Gateway) {})
	second := edit(Secrets{Headers: map[string]string{"x-team-token": "Basic planted-too"}}, func(*settings.Gateway) {})
	want := Secrets{Key: plantedKey, Headers: map[string]string{"X-Team-Token": "Basic planted-too"}}
	if diff := cmp.Diff(want, must(secretsOf(t, a, "work"))); diff != "" || inKeychain(t, first) {
		t.Errorf("old item kept: %t; %s", inKeychain(t, first), diff)
	}
	if unchanged := edit(Secrets{}, func(g *settings.Gateway) { g.Protocol = "auto" }); unchanged != second {
		t.Error("an unrelated edit touched the keychain")
	}
	third := edit(Secrets{}, func(g *settings.Gateway) { g.KeyStored = false })
	if item := must(keychain.New("").Get(t.Context(), third)); item.Key != "" || len(item.Headers) != 1 {
		t.Errorf("after dropping the key: %+v", item)
	}
	wantInNoFile(t, a, "planted")
	if must(a.RemoveGateway(t.Context(), "work")); inKeychain(t, third) {
		t.Error("the secrets outlived their gateway")
	}
}

func TestStoredKeyStaysWithItsOrigin(t *testing.T) {
	a := newApp(t)
	home, elsewhere := add(t, a, "work", &proxytest.Gateway{Key: plantedKey}), proxytest.Start(t, &proxytest.Gateway{})
	move := func(url string) error {
		_, err := a.EditGateway(t.Context(), "work", Secrets{}, func(g *settings.Gateway) { g.URL = url })
		return err
	}
	wantField(t, move(elsewhere.URL), "key", "is not sent to")
	moved := *a.State().Settings.Find("work")
	moved.URL = elsewhere.URL
	_, err := a.Probe(t.Context(), moved, Secrets{})
	wantField(t, err, "key", "is not sent to")

	byHand := strings.Replace(string(must(os.ReadFile(a.Home.File()))), home.URL, elsewhere.URL, 1)
	check(t, os.WriteFile(a.Home.File(), []byte(byHand), 0o600))
	_, err = secretsOf(t, a, "work")
	wantError(t, err, "patchbay gateway edit work --key-stdin")

	check(t, move(home.URL+"/other-path"))
	if must(secretsOf(t, a, "work")).Key != plantedKey {
		t.Error("the key was lost on the way back")
	}
}

func TestKeyVariableStaysWithItsOrigin(t *testing.T) {
	t.Setenv("WORK_KEY", plantedKey)
	a, home, elsewhere := newApp(t), proxytest.Start(t, &proxytest.Gateway{}), proxytest.Start(t, &proxytest.Gateway{})
	must(a.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: home.URL, Credential: settings.Credential{KeyEnv: "WORK_KEY"}}, Secrets{}))
	saved := must(os.ReadFile(a.Home.File()))
	check(t, os.WriteFile(a.Home.File(), []byte(strings.Replace(string(saved), home.URL, elsewhere.URL, 1)), 0o600))
	_, err := secretsOf(t, a, "work")
	wantError(t, err, "patchbay gateway edit work --key-env WORK_KEY")

	check(t, os.WriteFile(a.Home.File(), saved, 0o600))
	notes := must(a.EditGateway(t.Context(), "work", Secrets{}, func(g *settings.Gateway) { g.URL = elsewhere.URL }))
	if len(notes) != 1 || !strings.Contains(notes[0], "has no key now") || a.State().gateways["work"].Secrets != nil {
		t.Errorf("the key followed the URL; notes %v", notes)
	}
	must(a.EditGateway(t.Context(), "work", Secrets{}, func(g *settings.Gateway) { g.KeyEnv = "WORK_KEY" }))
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
		notes := must(a.Set(t.Context(), step.key, step.value))
		secrets, _ := a.reader(searchHolder(&a.State().Settings.Search))(t.Context())
		if given := secrets.Key == plantedKey; given != step.given || given != (notes == nil) {
			t.Errorf("after %s = %s: given %t, notes %v", step.key, step.value, given, notes)
		}
	}
}

func TestMovingAwayFromTheChosenModelIsNoted(t *testing.T) {
	a, elsewhere := newApp(t), proxytest.Start(t, listing("new"))
	add(t, a, "work", listing("old"))
	notes := must(a.EditGateway(t.Context(), "work", Secrets{}, func(g *settings.Gateway) { g.URL = elsewhere.URL }))
	if len(notes) != 1 || !strings.Contains(notes[0], "such as work/new") {
		t.Errorf("notes %v", notes)
	}
}

func TestNoGatewayTakesOverFromARemovedOne(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", listing("m"))
	add(t, a, "two", listing("m"))
	must(a.RemoveGateway(t.Context(), "one"))
	must(a.Set(t.Context(), "appearance", "dark"))
	_, err := a.State().Model("patchbay")
	wantError(t, err, "no model is active")
	add(t, a, "three", listing("m"))
	if active := a.State().ActiveSlug(); active != "three/m" {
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
		{settings.Gateway{Name: "a", URL: url}, strings.Repeat("k", MaxKeyLength+1), "key", "longer than"},
		{settings.Gateway{Name: "a", URL: url + "?key=" + plantedKey}, "", "url", "holds a password or key"},
		{settings.Gateway{Name: "a", URL: url, Headers: settings.Values{"X-Api-Key": plantedKey}}, "", "headers", "secret header"},
		{settings.Gateway{Name: "a/b", URL: url}, plantedKey, "name", "slash"},
	} {
		_, err := a.AddGateway(t.Context(), c.gateway, Secrets{Key: c.key})
		wantField(t, err, c.field, c.want)
	}
	_, err := admit(&settings.Gateway{Name: "a", URL: "http://llm.example.com/v1"}, Secrets{Key: plantedKey})
	wantField(t, err, "url", "plain HTTP")
	if gateways := a.State().Settings.Gateways; len(gateways) > 0 {
		t.Errorf("saved %+v", gateways[0])
	}
}

func TestOnlyStoredKeysNeedAKeychain(t *testing.T) {
	keyring.MockInitWithError(errors.New("no such service"))
	t.Cleanup(keyring.MockInit)
	t.Setenv("WORK_KEY", plantedKey+"\n")
	a, g := newApp(t), proxytest.Start(t, &proxytest.Gateway{Key: plantedKey})
	_, err := a.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, Secrets{Key: plantedKey})
	wantField(t, err, "key", "--key-env")

	added := must(a.AddGateway(t.Context(), settings.Gateway{Name: "work", URL: g.URL, Credential: settings.Credential{KeyEnv: "WORK_KEY"}}, Secrets{}))
	wantInNoFile(t, a, plantedKey)
	t.Setenv("WORK_KEY", "")
	_, err = secretsOf(t, a, "work")
	wantError(t, err, "WORK_KEY")
	if removed := must(a.RemoveGateway(t.Context(), "work")); added != nil || removed != nil {
		t.Error(added, removed)
	}
}

func TestProbeChecksTheKeyAndSavesNothing(t *testing.T) {
	a, g := newApp(t), proxytest.Start(t, &proxytest.Gateway{Key: plantedKey})
	_, err := a.Probe(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, Secrets{Key: "sk-wrong-key"})
	wantField(t, err, "key", "refused")
	found := must(a.Probe(t.Context(), settings.Gateway{Name: "work", URL: g.URL}, Secrets{Key: plantedKey}))
	if found.DefaultModel() != proxytest.DefaultModel || len(a.State().Settings.Gateways) > 0 {
		t.Errorf("found %+v", found)
	}
}

func TestRenameAndRemoveCarryThrough(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", &proxytest.Gateway{Key: plantedKey})
	add(t, a, "two", listing("m", "spare"))
	must(a.Set(t.Context(), "vision_model", "one/coder"))
	must(a.SetModel(t.Context(), "two/m", map[string]string{"fallback": "one/coder, two/spare"}))
	mentions := func() string {
		state := a.State()
		return state.ActiveSlug() + " " + state.Settings.VisionModel + " " + strings.Join(must(state.Model("two/m")).Fallback, ",")
	}
	must(a.Use(t.Context(), "two/m"))
	must(a.Use(t.Context(), "one"))
	must(a.EditGateway(t.Context(), "ONE", Secrets{}, func(g *settings.Gateway) { g.Name = "uno" }))
	if got := mentions(); got != "uno/coder uno/coder uno/coder,two/spare" || !a.State().Catalog.Active().Listed || must(secretsOf(t, a, "uno")).Key != plantedKey {
		t.Errorf("after renaming: %s", got)
	}
	notes := must(a.RemoveGateway(t.Context(), "uno"))
	if got := mentions(); got != "  two/spare" || len(notes) != 1 {
		t.Errorf("after removing: %s; %v", got, notes)
	}
}

func TestSearchKeyStaysWithItsService(t *testing.T) {
	a := newApp(t)
	_, err := a.SetSearchKey(t.Context(), plantedKey)
	wantField(t, err, "search.provider", "choose the service")
	must(a.Set(t.Context(), "search.provider", "tavily"))
	must(a.SetSearchKey(t.Context(), plantedKey))
	key := func() (Secrets, error) { return a.reader(searchHolder(&a.State().Settings.Search))(t.Context()) }
	if must(key()).Key != plantedKey {
		t.Error("the key was not stored")
	}
	notes := must(a.Set(t.Context(), "search.provider", "brave"))
	_, err = key()
	wantError(t, err, "saved for tavily")
	item := a.State().Settings.Search.Keychain
	if must(a.Set(t.Context(), "search.key_env", "BRAVE_KEY")); inKeychain(t, item) || len(notes) != 1 {
		t.Errorf("item kept: %t; notes %v", inKeychain(t, item), notes)
	}
}

func TestAnotherPresetBringsItsURLButGetsNoKey(t *testing.T) {
	a := newApp(t)
	must(a.updateSecrets(t.Context(), func(s *settings.Settings) error {
		s.Gateways = []*settings.Gateway{{Name: "work", Preset: "deepseek"}}
		return a.settle(t.Context(), s, s.Gateways[0], settings.Gateway{}, Secrets{Key: plantedKey})
	}))
	ended, cancel := context.WithCancel(t.Context())
	cancel() // whatever the outcome, no vendor is asked
	_, err := a.EditGateway(ended, "work", Secrets{}, func(g *settings.Gateway) { g.Preset = "mistral" })
	wantField(t, err, "key", "is not sent to https://api.mistral.ai")
}
