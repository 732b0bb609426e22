package app

import (
	"os"

	"patchbay/app/autostart"
	"patchbay/app/shim"
)

// The login item cannot be watched on every system, so this file is written
// whenever Patchbay changes it.
func (a *App) loginFile() string { return a.Home.Path("login.changed") }

// SetStartAtLogin adds or removes the login item, and tells tray and window.
func (a *App) SetStartAtLogin(on bool) (err error) {
	if on {
		err = autostart.Enable(shim.Executable(), string(a.Home))
	} else {
		err = autostart.Disable()
	}
	_ = os.WriteFile(a.loginFile(), []byte("\n"), 0o600)
	return err
}
