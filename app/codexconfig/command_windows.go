package codexconfig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Command prepares a run of the Codex on PATH.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "codex", args...)
	// npm's codex.cmd would let cmd.exe reread the quotes and ampersands in args.
	script := filepath.Join(filepath.Dir(cmd.Path), "node_modules", "@openai", "codex", "bin", "codex.js")
	if _, err := os.Stat(script); err == nil && cmd.Err == nil {
		cmd = exec.CommandContext(ctx, "node", append([]string{script}, args...)...)
	}
	// If we have no console, the child must not open one.
	if _, err := windows.GetConsoleCP(); err != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	}
	return cmd
}
