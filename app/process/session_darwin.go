package process

import (
	"os"
	"os/exec"
	"strings"
)

// HasDisplay reports whether this process may open a window. Over SSH, launchd
// puts it in a session of another kind than Aqua, where AppKit may abort.
func HasDisplay() bool {
	session, err := exec.Command("/bin/launchctl", "managername").Output()
	if err != nil {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return strings.TrimSpace(string(session)) == "Aqua"
}

// CanShowTray reports whether this process may show a tray icon.
func CanShowTray() bool { return HasDisplay() }
