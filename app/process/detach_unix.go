//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// startDetached starts a process in a session of its own, which neither
// Ctrl-C in Codex nor closing the terminal reaches.
func startDetached(binary string, args []string, dir string, stderr *os.File) (*exec.Cmd, error) {
	child := exec.Command(binary, args...)
	child.Dir, child.Stderr = dir, stderr
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return child, child.Start()
}
