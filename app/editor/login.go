package editor

import (
	"os"

	"patchbay/app/autostart"
	"patchbay/app/process"
)

// SetStartAtLogin adds or removes the login item, and tells tray and window.
func (e *Editor) SetStartAtLogin(on bool) (err error) {
	if on {
		err = autostart.Enable(process.Executable(), string(e.home))
	} else {
		err = autostart.Disable()
	}
	_ = os.WriteFile(e.home.LoginChangeFile(), []byte("\n"), 0o600)
	return err
}
