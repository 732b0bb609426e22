package codexconfig

import (
	"errors"

	"golang.org/x/sys/windows"
)

func exchange(_, _ string) error { return errors.ErrUnsupported }

// isBusy recognises Windows refusing to replace a file that someone is reading.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

func onReadOnlyDisk(string) bool { return false }
