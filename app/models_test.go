package app

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
)

func TestUseRemembersEachGatewaysModelAndCatchesSlips(t *testing.T) {
	a := newApp(t)
	add(t, a, "one", listing("alpha-large", "alpha-small"))
	add(t, a, "two", listing("vendor/beta:free"))
	for _, step := range []struct{ target, active, refusal string }{
		{"one/alpha-small", "one/alpha-small", ""},
		{"Two", "two/vendor/beta:free", ""},
		{"one/alpha-smal", "two/vendor/beta:free", "did you mean one/alpha-small?"},
		{"alpha-large", "two/vendor/beta:free", "did you mean one/alpha-large?"},
		{"three/m", "two/vendor/beta:free", "the gateways are one, two"},
		{"one", "one/alpha-small", ""},
		{"one/private-preview", "one/private-preview", ""},
	} {
		if _, err := a.Editor.Use(t.Context(), step.target); step.refusal != "" || err != nil {
			wantError(t, err, step.refusal)
		}
		if got := a.Store.State().ActiveSlug(); got != step.active {
			t.Errorf("after use %s: %s", step.target, got)
		}
	}
	wantError(t, a.Editor.RemoveModel("one/private-preview"), "is the active model")
	wantError(t, a.Editor.RemoveModel("one/alpha-large"), "visibility")
	must(a.Editor.Use(t.Context(), "one/alpha-large"))
	check(t, a.Editor.RemoveModel("one/private-preview"))
	if models := a.Store.State().ModelsOf("one"); len(models) != 2 {
		t.Errorf("%d models are left", len(models))
	}
}

func TestAnotherVersionIsNoSlipAndAnUnlistedFallbackIsNoted(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", listing("alpha-4.6"))
	if notes := must(a.Editor.Use(t.Context(), "work/alpha-4.7")); len(notes) != 2 || a.Store.State().ActiveSlug() != "work/alpha-4.7" {
		t.Errorf("active %s, notes %v", a.Store.State().ActiveSlug(), notes)
	}
	notes := must(a.Editor.SetModel(t.Context(), "patchbay", map[string]string{"fallback": "work/alpha-4.6,work/alhpa-4.6"}))
	if len(notes) != 1 || !strings.Contains(notes[0].String(), "did you mean work/alpha-4.6?") {
		t.Errorf("notes %v", notes)
	}
}

func TestRecognisedServerGetsItsPresetsQuirks(t *testing.T) {
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"m","owned_by":"library"}]}`)
	}))
	defer ollama.Close()
	a := newApp(t)
	must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "box", URL: ollama.URL}, editor.Secrets{}))
	g := a.Store.State().Gateways["box"]
	if !profile.Resolve(g.Preset, profile.Chat, "m").TruncatesSilently || g.WireFor("m") != profile.Chat {
		t.Errorf("preset %v, wire %s", g.Preset, g.WireFor("m"))
	}
}

func TestModelEditsAreAllOrNothing(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", listing("m"))
	window := func() int { return a.Store.State().Catalog.Active().ContextWindow }
	_, err := a.Editor.SetModel(t.Context(), "work/m", map[string]string{"context_window": "64k", "visibility": "sometimes"})
	wantField(t, err, "visibility", "not one of")
	_, err = a.Editor.SetModel(t.Context(), "work/m", map[string]string{"context_window": "64k", "fallback": "nowhere/m"})
	wantField(t, err, "fallback", "unknown gateway")
	refused := window()
	must(a.Editor.SetModel(t.Context(), "patchbay", map[string]string{"context_window": "131,072", "display_name": "Mine"}))
	edited := window()
	check(t, a.Editor.ResetModel("work/m", "context_window"))
	if name := a.Store.State().Catalog.Active().DisplayName; refused != 100_000 || edited != 131_072 || window() != 100_000 || name != "Mine" {
		t.Errorf("windows %d, %d, %d; name %s", refused, edited, window(), name)
	}
	check(t, a.Editor.ResetModel("work/m"))
	if edits := a.Store.State().Settings.Find("work").Models; len(edits) > 0 {
		t.Errorf("still %v", edits)
	}
}

func TestSinglePriceWinsOverTheShorthandInAHandEdit(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", listing("m"))
	byHand := append(must(os.ReadFile(a.Home.File())), "[gateway.models.m]\nprices = '3/15'\ncached_price = 0.3\n"...)
	check(t, os.WriteFile(a.Home.File(), byHand, 0o600))
	if prices := a.Store.State().Catalog.Active().Prices; prices.Cached == nil || *prices.Cached != 0.3 || *prices.Input != 3 {
		t.Errorf("got %+v", prices)
	}
}

func TestCodexFollowsUseAndListen(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", listing("m", "other"))
	codex := must(a.Codex())
	must(codex.Configure())
	config := func() string { return string(must(os.ReadFile(codex.Path()))) }
	check(t, os.WriteFile(codex.Path(), []byte(strings.Replace(config(), `model = "patchbay"`, `model = "work/other"`, 1)), 0o600))
	if notes := must(a.Editor.Use(t.Context(), "work/m")); len(notes) != 1 || !strings.Contains(config(), `model = "patchbay"`) {
		t.Errorf("notes %v, config:\n%s", notes, config())
	}

	taken, free := occupy(t).Addr().String(), freeAddress(t)
	if notes := must(a.Editor.Set(t.Context(), "listen", taken)); len(notes) != 1 || !strings.Contains(notes[0].String(), "in use") || strings.Contains(config(), taken) {
		t.Errorf("Codex was pointed at another program: %v", notes)
	}
	must(a.Editor.Set(t.Context(), "listen", free))
	if !strings.Contains(config(), free) {
		t.Errorf("the address did not follow:\n%s", config())
	}
}
