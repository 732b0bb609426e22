//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// withoutTerminal gives the child a session of its own, so that it fails at once
// where it would wait for a password, and so that its whole group can be ended.
func withoutTerminal(child *exec.Cmd) {
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	child.Cancel = func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
}
