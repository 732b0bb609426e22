package process

import "golang.org/x/sys/windows"

// HasDisplay reports whether this process may open a window. Services and SSH
// logins run in session 0, which has no desktop.
func HasDisplay() bool {
	var session uint32
	err := windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session)
	return err != nil || session != 0
}

// CanShowTray reports whether this process may show a tray icon.
func CanShowTray() bool { return HasDisplay() }
