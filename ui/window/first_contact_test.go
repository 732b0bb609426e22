package window

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// connectTo pastes the address of a server with only these wires into the first run.
func (u *user) connectTo(wires ...profile.Wire) {
	g := proxytest.Start(u.TB, &proxytest.Gateway{Wires: append([]profile.Wire{}, wires...)})
	u.launch().fill("Search", g.URL)
	u.press(fyne.KeyReturn)
	u.click("Connect")
}

// mirrorModelData keeps every fetch of model data on loopback.
func (u *user) mirrorModelData(body string) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	u.Cleanup(mirror.Close)
	u.must(u.install.Editor.Set(u.Context(), "model_data.url", mirror.URL))
}

func TestConnectFindsTheOnlyProtocolAndOffersDailyUpdates(t *testing.T) {
	u := newUser(t)
	u.mirrorModelData("[]")
	u.connectTo(profile.Anthropic)
	u.sees("Connected to")
	if u.stored().ModelData.Daily() {
		t.Fatal("daily updates were on before the user chose them")
	}
	u.click("Keep windows and prices current")
	u.until("daily updates", func() bool { return u.stored().ModelData.Daily() })
	u.click("Skip for now", "Edit")
	u.sees("Requests use anthropic, because it is the best that the gateway was found to serve.")
}

func TestConnectNoticesAListWithNoEndpoint(t *testing.T) {
	u := newUser(t)
	u.connectTo()
	u.sees("no other endpoint for models was found")
	if len(u.stored().Gateways) > 0 {
		t.Error("the gateway was saved")
	}
}

func TestTheModelsPageUpdatesPrices(t *testing.T) {
	u := newUser(t)
	u.addPreset("one", "deepseek", &proxytest.Gateway{Models: []proxytest.Model{{ID: "deepseek-v9"}}})
	u.mirrorModelData(`[{"id":"deepseek","models":[{"id":"deepseek-v9","context_window":2000000,"cost_per_1m_in":7,"cost_per_1m_out":8}]}]`)
	u.launch().click("Models", "Update windows and prices")
	u.sees("Changed: 1 model", "$7")
	u.click("Home", "Edit")
	u.sees("Price on 20")
}
