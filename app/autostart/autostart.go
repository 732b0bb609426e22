// Package autostart starts Patchbay at login: by an XDG autostart entry, the
// Windows Run key or a LaunchAgent.
package autostart

import (
	"fmt"
	"strings"

	"patchbay/app/codexconfig"
)

// Enabled reports whether Patchbay starts at login.
func Enabled() bool { return readEntry() != "" && !switchedOff() }

// Enable starts binary at login, without a window, on the given data folder.
func Enable(binary, dataDir string) error {
	if err := codexconfig.CheckBinary(binary); err != nil {
		return err
	}
	if err := writeEntry(entry(binary, dataDir)); err != nil {
		return fmt.Errorf("cannot add the login item: %w", err)
	}
	return nil
}

// Disable removes the login item, if there is one.
func Disable() error {
	if err := removeEntry(); err != nil {
		return fmt.Errorf("cannot remove the login item: %w", err)
	}
	return nil
}

// Uninstall removes the login item if it starts this binary.
func Uninstall(binary string) error {
	if !strings.Contains(readEntry(), quote(binary)) {
		return nil
	}
	return Disable()
}

// Mend points the login item of this data folder at a binary that has moved.
func Mend(binary, dataDir string) error {
	stored := readEntry()
	moved := strings.Contains(stored, quote(dataDir)) && !strings.Contains(stored, quote(binary))
	if !moved || !Enabled() || codexconfig.CheckBinary(binary) != nil {
		return nil
	}
	return Enable(binary, dataDir)
}
