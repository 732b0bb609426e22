package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// Executable returns the path by which other programs should run Patchbay. On
// Windows that is patchbayw.exe, the twin that opens no console, if it stands
// beside this one.
func Executable() string { return executable() }

// executable is found once, because an upgrade may delete the running program.
var executable = sync.OnceValue(func() string {
	running, err := os.Executable()
	if err != nil {
		return "patchbay"
	}
	path := lastingPath(running, os.Args[0], "patchbay")
	if runtime.GOOS == "windows" {
		twin := strings.TrimSuffix(path, filepath.Ext(path)) + "w.exe"
		if _, err := os.Stat(twin); err == nil {
			return twin
		}
	}
	return path
})

// lastingPath prefers a command that reaches the running program through a link.
// Package managers keep the link, and delete its target at each upgrade.
func lastingPath(running string, commands ...string) string {
	target, err := filepath.EvalSymlinks(running)
	if err != nil {
		return running
	}
	for _, command := range commands {
		found, err := exec.LookPath(command)
		if err != nil {
			continue
		}
		path, _ := filepath.Abs(found) // An empty path fails the test below.
		if resolved, _ := filepath.EvalSymlinks(path); resolved == target && path != target {
			return path
		}
	}
	return running
}
