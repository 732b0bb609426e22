package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"patchbay/proxy/proxytest"
)

func (h *home) give(secrets string, args ...string) string {
	h.t.Helper()
	out := h.try(secrets, args...)
	if out.failed {
		h.t.Fatal(out.stderr)
	}
	return out.stdout + out.stderr
}

func TestEchoedSecretsAreFoundNowhere(t *testing.T) {
	t.Parallel()
	const key, header, searchKey = "sk-PLANTED/key+1", "PLANTED-header-2", "tvly-PLANTED-3"
	h := newHome(t)
	h.startKeyring(h.startBus())
	echo := "bad credentials " + key + " and " + header
	g := proxytest.Start(t, &proxytest.Gateway{Key: key, Script: proxytest.InOrder(
		proxytest.Reply{Text: "fine"},
		proxytest.Reply{Text: "half", StreamError: &proxytest.Error{Message: echo}},
		proxytest.Reply{Error: &proxytest.Error{Status: http.StatusBadRequest, Body: "<p>" + echo}},
		proxytest.Reply{Error: &proxytest.Error{Status: http.StatusUnauthorized, Message: echo}, Header: http.Header{"X-Echo": {key}}},
	)})
	seen := h.give(key+"\n"+header, "gateway", "add", "acme", "--url", g.URL, "--protocol", "chat", "--key-stdin", "--secret-header", "X-Pass")
	h.run("set", "search.url", proxytest.StartSearch(t, &proxytest.Search{Key: searchKey}).URL)
	h.run("set", "search.provider", "tavily")
	seen += h.give(searchKey, "set", "search.key") + h.give("", "set", "capture", "on") + h.give("", "codex", "configure")

	proxy, c := h.serve(), h.client()
	for range 4 {
		seen += c.ask("patchbay")
	}
	wantEqual(t, "secret header at the gateway", g.Last().Header.Get("X-Pass"), header)
	for _, path := range []string{"/v1/models", "/patchbay/status", "/patchbay/activity"} {
		seen += c.call(http.MethodGet, path, "")
	}
	for _, line := range []string{"gateway test", "gateway list --json", "gateway learned --json", "status --json", "activity --json", "usage --json", "set", "diagnostics", "codex print"} {
		out := h.try("", strings.Fields(line)...)
		seen += out.stdout + out.stderr
	}
	proxy.stop(t)
	wantIn(t, "what was shown", seen, "bad credentials [redacted] and [redacted]")
	h.write("seen.txt", seen+proxy.output.String())

	captured := 0
	check(t, filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "PLANTED") {
			t.Errorf("%s holds a secret:\n%s", path, text)
		}
		if filepath.Base(filepath.Dir(path)) == "capture" {
			captured++
		}
		return err
	}))
	if captured == 0 {
		t.Error("nothing was captured, so captures went unchecked")
	}
}

func TestRunningProxyFollowsItsOwnKeyOnly(t *testing.T) {
	t.Parallel()
	h, other := newHome(t), t.TempDir()
	bus := h.startBus()
	keyring := h.startKeyring(bus)
	g := proxytest.Start(t, &proxytest.Gateway{})
	h.give("sk-first", "gateway", "add", "acme", "--url", g.URL, "--protocol", "chat", "--key-stdin")
	h.serve()
	c := h.client()
	sends := func(key string) func() bool {
		return func() bool {
			return strings.Contains(c.ask("patchbay"), "response.completed") && g.Last().Header.Get("Authorization") == "Bearer "+key
		}
	}
	eventually(t, "the first key", sends("sk-first"))

	h.give("sk-other-home", "--home", other, "gateway", "add", "acme", "--url", g.URL, "--key-stdin")
	h.give("sk-second", "gateway", "edit", "acme", "--key-stdin")
	wantEqual(t, "items in the keyring", keyringItems(t, bus), 2)
	h.run("--home", other, "gateway", "remove", "acme")
	eventually(t, "the second key", sends("sk-second"))

	keyring.kill()
	wantEqual(t, "works on without the keyring, having read it once", sends("sk-second")(), true)
}

func TestLockedOrMissingKeyringNamesTheWayOut(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	bus := h.startBus()
	g := proxytest.Start(t, &proxytest.Gateway{})
	add := []string{"gateway", "add", "acme", "--url", g.URL, "--key-stdin"}
	h.refused("sk-first", "--key-env", add...)
	wantEqual(t, "gateways", h.run("gateway", "list"), "")

	h.startKeyring(bus)
	h.give("sk-first", add...)
	check(t, bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
		Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}).Err)
	h.refused("sk-second", "unlock it", "gateway", "edit", "acme", "--key-stdin")
	h.serve()
	wantIn(t, "answer", h.client().ask("patchbay"), "unlock it")
	wantEqual(t, "requests without the key", len(g.Requests()), 0)
}
