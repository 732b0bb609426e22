package tray

import (
	"context"
	"os/exec"
)

const iconSuffix = ".png"

// desktop is the session that shows the icon. macOS always has a menu bar.
type desktop struct{}

func openDesktop(view) desktop { return desktop{} }
func (desktop) alive() bool    { return true }
func (desktop) hasTray() bool  { return true }

// notify passes the text as arguments, so that it is never read as script.
func (desktop) notify(ctx context.Context, title, body string) error {
	return exec.CommandContext(ctx, "/usr/bin/osascript",
		"-e", "on run argv",
		"-e", "display notification (item 2 of argv) with title (item 1 of argv)",
		"-e", "end run",
		"--", title, body).Run()
}
