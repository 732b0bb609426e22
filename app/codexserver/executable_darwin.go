package codexserver

import "golang.org/x/sys/unix"

func executableOf(pid int) (string, error) {
	// The answer is the count of arguments in four bytes, followed by the program's path.
	answer, err := unix.SysctlRaw("kern.procargs2", pid)
	return unix.ByteSliceToString(answer[min(4, len(answer)):]), err
}
