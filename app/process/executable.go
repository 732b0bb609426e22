package process

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Executable returns the path by which other programs should run Patchbay.
// On Windows that is patchbayw.exe, the twin that opens no console, if it
// stands beside this one.
func Executable() string {
	path, err := os.Executable()
	if err != nil {
		return "patchbay"
	}
	if runtime.GOOS == "windows" {
		twin := strings.TrimSuffix(path, filepath.Ext(path)) + "w.exe"
		if _, err := os.Stat(twin); err == nil {
			return twin
		}
	}
	return path
}
