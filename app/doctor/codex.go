package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"patchbay/app/codexconfig"
)

const oldestTestedCodex = "0.150.1"

func codexVersion(ctx context.Context) []Finding {
	const check = "Codex"
	const install = "`npm install -g @openai/codex@latest`"
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := codexconfig.Command(ctx, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	version := strings.TrimPrefix(strings.TrimSpace(string(output)), "codex-cli ")

	finding := Finding{Check: check, Level: Warning}
	switch {
	case errors.Is(err, exec.ErrNotFound) && codexHasRun():
		// Usual for a program started from the desktop, which lacks the shell's PATH.
		return passed(check, "In use; its version is unknown, because it is not on Patchbay's PATH")
	case errors.Is(err, exec.ErrNotFound):
		finding.Summary, finding.Fix = "The codex command is not on Patchbay's PATH", "If Codex is not installed, run "+install+". Its desktop app and editor extension do not need the command"
	case err != nil || release(version) == nil:
		finding.Summary, finding.Fix = "`codex --version` gives no version", "Reinstall Codex with "+install
	case slices.Compare(release(version), release(oldestTestedCodex)) < 0:
		finding.Summary, finding.Fix = fmt.Sprintf("Version %s is older than %s, the oldest that Patchbay is tested with", version, oldestTestedCodex), "Upgrade with "+install
	default:
		return passed(check, "Version "+version)
	}
	return []Finding{finding}
}

func codexHasRun() bool {
	home, _ := codexconfig.Home()
	_, err := os.Stat(filepath.Join(home, "sessions"))
	return err == nil
}

// release returns the three numbers that begin a version, or nil.
func release(version string) []int {
	numbers := make([]int, 3)
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2]); err != nil {
		return nil
	}
	return numbers
}
