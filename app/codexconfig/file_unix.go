//go:build unix

package codexconfig

import (
	"errors"

	"golang.org/x/sys/unix"
)

func isBusy(error) bool { return false }

func onReadOnlyDisk(path string) bool { return errors.Is(unix.Access(path, unix.W_OK), unix.EROFS) }
