package app

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"patchbay/app/editor"
	"patchbay/app/settings"
)

// publish serves model data on loopback, and points the installation at it.
func publish(t *testing.T, a *App, body *atomic.Value) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.URL.RawQuery != "" {
			t.Errorf("the request for public data said too much: %v %v", r.URL, r.Header)
		}
		fmt.Fprint(w, body.Load())
	}))
	t.Cleanup(server.Close)
	must(a.Editor.Set(t.Context(), "model_data.url", server.URL+"/providers.json"))
}

const newerModelData = `[{"id":"deepseek","models":[{"id":"deepseek-v9","context_window":2000000,"cost_per_1m_in":7,"cost_per_1m_out":8}]}]`

func TestModelUpdateReachesListedModelsAndLasts(t *testing.T) {
	a, body := newApp(t), &atomic.Value{}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data":[{"id":"deepseek-v9"}]}`) }))
	defer gateway.Close()
	must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "ds", Preset: "deepseek", URL: gateway.URL}, editor.Secrets{}))
	publish(t, a, body)
	wantNewData := func(when string) {
		t.Helper()
		if m := a.Store.State().Catalog.Active(); m.ContextWindow != 2_000_000 || m.Prices.Input == nil || *m.Prices.Input != 7 || m.PriceDate == "" {
			t.Errorf("%s: window %d, prices %+v of %q", when, m.ContextWindow, m.Prices, m.PriceDate)
		}
	}

	body.Store(newerModelData)
	if update := must(a.Editor.UpdateModelData(t.Context())); !slices.Equal(update.Changed, []string{"ds/deepseek-v9"}) {
		t.Errorf("got %+v", update)
	}
	wantNewData("after the update")
	check(t, a.Editor.Discover(t.Context(), "ds"))
	wantNewData("after a new list")

	body.Store("<html>Sign in to the network</html>")
	_, err := a.Editor.UpdateModelData(t.Context())
	wantError(t, err, "was not used")
	wantNewData("after a bad download")
}

func TestOpensVersion1ModelData(t *testing.T) {
	a := New(settings.Home(t.TempDir()))
	check(t, os.CopyFS(string(a.Home), os.DirFS("testdata/v1")))
	if m, _, err := a.Store.State().Catalog.Resolve("work/deepseek-sample"); err != nil || m.ContextWindow != 2_000_000 {
		t.Errorf("got %+v, %v", m, err)
	}
}
