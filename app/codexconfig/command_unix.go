//go:build unix

package codexconfig

import (
	"context"
	"os/exec"
)

// Command prepares a run of the Codex on PATH.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "codex", args...)
}
