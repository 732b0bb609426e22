package app

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/app/codexsync"
	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
)

func addFull(t *testing.T, a *App, name string, g *proxytest.Gateway) {
	proxytest.Start(t, g)
	full := settings.Gateway{Name: name, URL: g.URL, Protocol: "responses", Flags: map[string]string{"full_responses": "true"}}
	must(a.Editor.AddGateway(t.Context(), full, editor.Secrets{}))
}

func TestStateOfTheOnlyFullGatewayStaysWithItAfterARestart(t *testing.T) {
	for _, path := range []string{"/v1/responses", "/v1/responses/compact"} {
		a, second := newApp(t), saying("second")
		first := &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Reasoning: "Private.", Text: "first"})}
		addFull(t, a, "one", first)
		s, stop := start(t, a)
		const fields = `"store":false,"include":["reasoning.encrypted_content"],"input":[{"role":"user","content":"hi"}`
		var answer struct {
			Output []jsontext.Value `json:"output"`
		}
		check(t, json.Unmarshal([]byte(textOf(send(s, http.MethodPost, path, `{"model":"patchbay",`+fields+`]}`))), &answer))
		history, state := "", ""
		for _, raw := range answer.Output {
			var item struct {
				State string `json:"encrypted_content"`
			}
			check(t, json.Unmarshal(raw, &item))
			history, state = history+","+string(raw), state+item.State
		}
		if state == "" || strings.HasPrefix(state, "patchbay") {
			t.Fatalf("%s gave no unmarked state: %s", path, history)
		}
		stop(t.Context())

		addFull(t, a, "two", second)
		s, _ = start(t, a)
		for name, g := range map[string]*proxytest.Gateway{"one": first, "two": second} {
			textOf(send(s, http.MethodPost, "/v1/responses", `{"model":"`+name+`/coder",`+fields+history+`,{"role":"user","content":"More."}]}`))
			got := false
			for _, request := range g.Requests() {
				got = got || strings.Contains(string(request.Body), state)
			}
			if want := name == "one"; got != want || !g.Last().Says("More.") {
				t.Errorf("%s: gateway %s got the state: %v, want %v; its last request was %s", path, name, got, want, g.Last().Body)
			}
		}
	}
}

func TestTheAddressThatCodexHasReadIsServedUntilItIsWantedAgain(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", saying("fine"))
	must(must(codexsync.Config(a.Home)).Configure())
	old, moved, before := a.Store.State().Settings.Listen, freeAddress(t), must(os.ReadFile(a.Home.File()))
	check(t, os.WriteFile(a.Home.File(), []byte(strings.Replace(string(before), old, moved, 1)), 0o600))

	copied := New(settings.Home(t.TempDir()))
	must(copied.Editor.Set(t.Context(), "listen", freeAddress(t)))
	start(t, copied)
	if accepts(old) {
		t.Fatal("a Patchbay with another folder took the address")
	}
	s, stop := start(t, a)
	if s.Status().Address != moved || !accepts(old) {
		t.Errorf("it listens on %s, and on the former address: %v", s.Status().Address, accepts(old))
	}
	check(t, os.WriteFile(a.Home.File(), before, 0o600))
	eventually(t, "the move back", func() bool { return s.Status().Address == old && !accepts(moved) })
	stop(t.Context())
	if accepts(old) {
		t.Error("the address is still open")
	}
}
