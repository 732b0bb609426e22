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

const configCheck = "Codex config"

func configFinding(level Level, summary, fix string, apply func(context.Context) error) Finding {
	return Finding{Check: configCheck, Level: level, Summary: summary, Fix: fix, Apply: apply}
}

func (e examination) codexConfig(context.Context) []Finding {
	codex, err := e.app.Codex()
	if err != nil {
		return []Finding{configFinding(Problem, err.Error(), "Set CODEX_HOME", nil)}
	}
	if err := codexconfig.CheckBinary(codex.Binary); err != nil {
		return []Finding{configFinding(Problem, err.Error(), "Move Patchbay to Applications", nil)}
	}
	status, err := codex.Status()
	if err != nil {
		return []Finding{configFinding(Problem, err.Error(), "Correct that file", nil)}
	}
	if findings := slices.Concat(e.setupFindings(codex, status), wslFindings(codex)); findings != nil {
		return findings
	}
	return passed(configCheck, status.Path+" points to Patchbay")
}

// configure reads the settings afresh, because an earlier fix may have moved the port.
func (e examination) configure(context.Context) error {
	codex, err := e.app.Codex()
	if err == nil {
		_, err = codex.Configure()
	}
	return err
}

func (e examination) setupFindings(codex codexconfig.Config, status codexconfig.Status) (findings []Finding) {
	if !status.Configured {
		return []Finding{e.unconfigured(codex, status)}
	}
	if status.Stale {
		findings = append(findings, configFinding(Problem,
			status.Path+" names another address, program or data folder than this Patchbay's", "Configure Codex again", e.configure))
	}
	if status.Pinned != "" {
		pinned := configFinding(Warning,
			fmt.Sprintf("Codex is pinned to %s by /model, so it does not follow the active model", status.Pinned),
			"Choose the active model again in the window or with `patchbay use`",
			func(context.Context) error {
				_, err := codex.Unpin()
				return err
			})
		pinned.Optional = true
		findings = append(findings, pinned)
	}
	for _, hazard := range codex.Hazards() {
		finding := configFinding(problemIf(hazard.Fatal), hazard.Summary, hazard.Fix, nil)
		if hazard.Reconfigure {
			finding.Apply = e.configure
		}
		findings = append(findings, finding)
	}
	return findings
}

func (e examination) unconfigured(codex codexconfig.Config, status codexconfig.Status) Finding {
	const fix = "Click Configure Codex, or run `patchbay codex configure`"
	if status.Provider == codexconfig.ID {
		return configFinding(Problem, status.Path+" selects the provider patchbay, but lacks Patchbay's table for it", fix, e.configure)
	}
	summary := fmt.Sprintf("Codex uses %s, not Patchbay, according to %s", status.Provider, status.Path)
	if others := codex.OtherHomes(); others != nil {
		summary += "; Patchbay is configured under another CODEX_HOME: " + strings.Join(others, ", ")
	}
	// Changing provider is the user's decision, not a repair.
	return configFinding(Warning, summary, fix, nil)
}

func wslFindings(codex codexconfig.Config) []Finding {
	if os.Getenv("WSL_DISTRO_NAME") == "" || !strings.HasPrefix(codex.CodexHome, "/mnt/") {
		return nil
	}
	return []Finding{configFinding(Warning,
		"CODEX_HOME is shared with Windows, whose Codex cannot run the Linux program that Patchbay writes there",
		"Unset CODEX_HOME in WSL, so that each system has a configuration of its own", nil)}
}
