package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/godbus/dbus/v5"

	"patchbay/proxy/proxytest"
)

func TestKeyGoesThroughTheKeyring(t *testing.T) {
	t.Parallel()
	const key = "sk-only-in-the-keyring-4711"
	h := newHome(t)
	bus := h.startBus()
	h.startKeyring(bus)
	g := proxytest.Start(t, &proxytest.Gateway{Key: key})

	added := h.try(key+"\r\n", "gateway", "add", "acme", "--url", g.URL, "--protocol", "chat", "--key-stdin")
	if added.failed {
		t.Fatal(added.stderr)
	}
	wantEqual(t, "items in the keyring", keyringItems(t, bus), 1)
	proxy := h.serve()
	wantEqual(t, "answer", h.configureCodex(currentCodex).exec("Hello").answer(), "ok")
	wantEqual(t, "key at the gateway", g.Last().Header.Get("Authorization"), "Bearer "+key)

	h.write("printed.txt", added.stdout+added.stderr+proxy.output.String()+h.run("gateway", "list", "--json")+h.run("activity", "--json"))
	check(t, filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(key)) {
			t.Errorf("the key is in %s", path)
		}
		return nil
	}))

	h.run("gateway", "remove", "acme")
	wantEqual(t, "items left in the keyring", keyringItems(t, bus), 0)
}

func keyringItems(t *testing.T, bus *dbus.Conn) int {
	t.Helper()
	items, err := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets/aliases/default").GetProperty("org.freedesktop.Secret.Collection.Items")
	check(t, err)
	return len(items.Value().([]dbus.ObjectPath))
}
