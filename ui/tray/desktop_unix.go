//go:build !windows && !darwin

package tray

import (
	"context"
	"strings"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"
)

const iconSuffix = ".png"

// desktop is the session that shows the icon.
type desktop struct {
	bus *dbus.Conn // shared with systray; nil if there is none
}

// openDesktop draws the first icon early, as a panel reads it on registration.
func openDesktop(first view) desktop {
	systray.SetTitle("Patchbay")
	drawIcon(first)
	bus, _ := dbus.SessionBus()
	return desktop{bus}
}

// alive is false once the bus has gone, when systray panics on a new icon.
func (d desktop) alive() bool { return d.bus != nil && d.bus.Connected() }

// hasTray is false on desktops that show no icons, such as stock GNOME.
func (d desktop) hasTray() (owned bool) {
	return d.alive() && d.bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&owned) == nil && owned
}

func (d desktop) notify(ctx context.Context, title, body string) error {
	if !d.alive() {
		return dbus.ErrClosed
	}
	const icon, defaultTimeout = "dialog-warning", int32(-1)
	return d.bus.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications").CallWithContext(ctx,
		"org.freedesktop.Notifications.Notify", 0,
		"Patchbay", uint32(0), icon, title, markupEscaper().Replace(body), []string{}, map[string]dbus.Variant{}, defaultTimeout).Err
}

// A notification's body is markup, and may quote a gateway.
func markupEscaper() *strings.Replacer {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
}
