package autostart

import (
	"html"
	"os"
	"path/filepath"
)

const label = "dev.patchbay.Patchbay"

func entryPath() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, "Library", "LaunchAgents", label+".plist"), err
}

func entry(binary, dataDir string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>` + quote(label) + `
	<key>ProgramArguments</key>
	<array>` + quote(binary) + quote("--background") + quote("--home") + quote(dataDir) + `</array>
	<key>RunAtLoad</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
</dict>
</plist>
`
}

func quote(text string) string { return "<string>" + html.EscapeString(text) + "</string>" }

// System Settings keeps its own switch in a store that apps cannot read.
func switchedOff() bool { return false }
