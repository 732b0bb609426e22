package process

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startDetached starts a process with no console. It leaves Codex's job, which
// would end it with Codex, unless that job forbids leaving.
func startDetached(binary string, args []string, dir string, stderr *os.File) (child *exec.Cmd, err error) {
	const detached = windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP
	for _, flags := range []uint32{detached | windows.CREATE_BREAKAWAY_FROM_JOB, detached} {
		child = exec.Command(binary, args...)
		child.Dir, child.Stderr = dir, stderr
		child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags}
		if err = child.Start(); err == nil {
			break
		}
	}
	return child, err
}
