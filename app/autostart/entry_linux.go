package autostart

import (
	"os"
	"path/filepath"
	"strings"
)

func entryPath() (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "autostart", "patchbay.desktop"), err
}

// entry carries TryExec, so that the desktop ignores it once the package is removed.
func entry(binary, dataDir string) string {
	return `[Desktop Entry]
Type=Application
Name=Patchbay
Comment=Connects Codex to your model gateways
Icon=patchbay
TryExec=` + escape(binary) + `
Exec=` + quote(binary) + ` --background --home ` + quote(dataDir) + `
Terminal=false
`
}

// escape spells a string value of a desktop entry.
func escape(value string) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(value)
}

// quote spells one argument of Exec, which is unescaped twice.
func quote(argument string) string {
	return `"` + escape(strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", `\$`, "%", "%%").Replace(argument)) + `"`
}

// switchedOff reports whether the desktop's own settings disabled the entry.
func switchedOff() bool {
	text := readEntry()
	return strings.Contains(text, "\nHidden=true") || strings.Contains(text, "\nX-GNOME-Autostart-enabled=false")
}
