package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/godbus/dbus/v5"
)

// The bus has no service folders, so nothing starts on it unless a test starts it.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:path=%s</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`

// startBus gives later commands a private session bus, and connects to it.
func (h *home) startBus() *dbus.Conn {
	h.t.Helper()
	linuxOnly(h.t)
	runtimeDir, err := os.MkdirTemp("", "bus") // short, as a socket's path must be
	check(h.t, err)
	h.t.Cleanup(func() { os.RemoveAll(runtimeDir) })
	socket, config := filepath.Join(runtimeDir, "bus"), filepath.Join(runtimeDir, "bus.conf")
	check(h.t, os.WriteFile(config, fmt.Appendf(nil, busConfig, socket), 0o600))
	h.env = append(h.env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+socket, "XDG_RUNTIME_DIR="+runtimeDir)
	startProcess(h.t, h.command(need(h.t, "dbus-daemon"), "--nofork", "--config-file", config))

	var conn *dbus.Conn
	eventually(h.t, "the bus", func() bool {
		conn, err = dbus.Connect("unix:path=" + socket)
		return err == nil
	})
	h.t.Cleanup(func() { conn.Close() })
	return conn
}

// startKeyring runs an unlocked gnome-keyring on the bus from startBus.
func (h *home) startKeyring(bus *dbus.Conn) *process {
	h.t.Helper()
	cmd := h.command(need(h.t, "gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets")
	cmd.Stdin = strings.NewReader("password")
	keyring := startProcess(h.t, cmd)
	eventually(h.t, "the keyring", func() bool {
		var collection dbus.ObjectPath
		err := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
			Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&collection)
		return err == nil && collection != "/"
	})
	return keyring
}
