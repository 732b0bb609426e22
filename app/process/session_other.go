//go:build !darwin && !windows

package process

import "os"

// HasDisplay reports whether this process may open a window.
func HasDisplay() bool { return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" }

// CanShowTray reports whether this process may show a tray icon, which needs the
// session bus and not the display.
func CanShowTray() bool { return HasDisplay() || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" }
