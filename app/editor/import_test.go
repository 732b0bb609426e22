package editor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/transfer"
)

// importWithoutAsking imports gateways of these names into a new home, and asks none for its models.
func importWithoutAsking(tb testing.TB, names ...string) (saved *settings.Settings, added []string, err error) {
	tb.Setenv("CODEX_HOME", tb.TempDir())
	var offers []transfer.Offer
	for _, name := range names {
		offers = append(offers, transfer.Offer{Gateway: settings.Gateway{Name: name, URL: "http://127.0.0.1:1/v1"}})
	}
	ended, cancel := context.WithCancel(tb.Context())
	cancel()
	home := settings.Home(tb.TempDir())
	added, _, err = New(store.New(home)).Import(ended, offers)
	saved, _ = home.Current()
	return saved, added, err
}

func TestAnOfferThatFailsKeepsNoOtherOut(t *testing.T) {
	saved, added, err := importWithoutAsking(t, "-bad", "one", "ONE", "two")
	if !slices.Equal(added, []string{"one", "two"}) || len(saved.Gateways) != 2 || saved.Active != "one" {
		t.Errorf("added %q, and saved %+v", added, saved)
	}
	if err == nil || !strings.Contains(err.Error(), "-bad was not imported") || !strings.Contains(err.Error(), "ONE was not imported") {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkPlanImport500(b *testing.B) {
	var config strings.Builder
	for i := range 500 {
		fmt.Fprintf(&config, "model_providers.g%d.base_url = 'http://127.0.0.1:1/%[1]d/v1'\n", i)
	}
	e := New(store.New(settings.Home(b.TempDir())))
	for b.Loop() {
		offers, _ := transfer.Read(config.String(), "file")
		if offers, err := e.PlanImport(b.Context(), offers); err != nil || len(offers) != 500 {
			b.Fatal(len(offers), err)
		}
	}
}

func BenchmarkImport500(b *testing.B) {
	var names []string
	for i := range 500 {
		names = append(names, fmt.Sprint("g", i))
	}
	for b.Loop() {
		if _, _, err := importWithoutAsking(b, names...); err != nil {
			b.Fatal(err)
		}
	}
}
