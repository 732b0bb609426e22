package process

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// withoutTerminal keeps a console window from flashing up.
func withoutTerminal(child *exec.Cmd) {
	child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
