package autostart

import (
	"errors"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	valueName = "Patchbay"
	runKey    = `Software\Microsoft\Windows\CurrentVersion\Run`
	// Task Manager keeps its own switch for each Run value here.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
)

func entry(binary, dataDir string) string {
	return quote(binary) + " --background --home " + quote(dataDir)
}

func quote(argument string) string { return windows.EscapeArg(argument) }

func withKey(path string, use func(registry.Key) error) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err == nil {
		defer key.Close()
		err = use(key)
	}
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}

func readEntry() (command string) {
	_ = withKey(runKey, func(key registry.Key) (err error) {
		command, _, err = key.GetStringValue(valueName)
		return err
	})
	return command
}

func switchedOff() (off bool) {
	_ = withKey(approvedKey, func(key registry.Key) error {
		state, _, err := key.GetBinaryValue(valueName)
		off = len(state) > 0 && state[0]&1 == 1
		return err
	})
	return off
}

func writeEntry(command string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return errors.Join(key.SetStringValue(valueName, command), deleteValue(approvedKey))
}

func removeEntry() error { return errors.Join(deleteValue(runKey), deleteValue(approvedKey)) }

func deleteValue(path string) error {
	return withKey(path, func(key registry.Key) error { return key.DeleteValue(valueName) })
}
