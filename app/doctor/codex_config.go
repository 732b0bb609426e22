package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"patchbay/app/codexconfig"
	"patchbay/app/codexsync"
	"patchbay/app/health"
	"patchbay/app/remedy"
)

// codexConfig leaves to the status whatever keeps Codex from starting.
func (e examination) codexConfig(context.Context) []Finding {
	codex, err := e.app.Codex()
	if err != nil {
		return []Finding{{Check: configCheck, Level: Problem, Cause: health.CodexProblem, Summary: err.Error(), Fix: "Set CODEX_HOME"}}
	}
	if err := codexconfig.CheckBinary(codex.Binary); err != nil {
		return []Finding{{Check: configCheck, Level: Problem, Summary: err.Error(), Fix: "Move Patchbay to Applications"}}
	}
	status, err := codex.Status()
	findings := wslFindings(codex)
	switch {
	case err != nil:
		return findings
	case status.Configured:
		findings = append(e.setupWarnings(codex, status), findings...)
	case status.Provider != codexconfig.ID:
		findings = slices.Insert(findings, 0, otherProvider(codex, status))
	}
	if findings == nil {
		return passed(configCheck, status.Path+" points to Patchbay")
	}
	return findings
}

// configure reads the settings afresh, because an earlier fix may have moved the port.
func (e examination) configure(context.Context) error {
	codex, err := e.app.Codex()
	if err == nil {
		_, err = codex.Configure()
	}
	return err
}

func (e examination) setupWarnings(codex codexconfig.Config, status codexconfig.Status) (findings []Finding) {
	if status.Pinned != "" {
		findings = append(findings, Finding{
			Check: configCheck, Level: Warning, Remedy: remedy.Remedy{Action: remedy.UnpinModel}, Optional: true,
			Summary: fmt.Sprintf("Codex is pinned to %s by /model, so it does not follow the active model", status.Pinned),
			Apply: func(context.Context) error {
				_, err := codexsync.Apply(e.app.Home, codexsync.Change{ModelChosen: true})
				return err
			},
		})
	}
	for _, hazard := range codex.Hazards() {
		finding := Finding{Check: configCheck, Level: Warning, Summary: hazard.Summary, Fix: hazard.Fix}
		if hazard.Reconfigure {
			finding.Apply = e.configure
		}
		if !hazard.Fatal {
			findings = append(findings, finding)
		}
	}
	return findings
}

// otherProvider has no Apply, because changing provider is the user's decision.
func otherProvider(codex codexconfig.Config, status codexconfig.Status) Finding {
	summary := fmt.Sprintf("Codex uses %s, not Patchbay, according to %s", status.Provider, status.Path)
	if others := codex.OtherHomes(); others != nil {
		summary += "; Patchbay is configured under another CODEX_HOME: " + strings.Join(others, ", ")
	}
	return Finding{Check: configCheck, Level: Warning, Summary: summary, Remedy: remedy.Remedy{Action: remedy.ConfigureCodex}}
}

func wslFindings(codex codexconfig.Config) []Finding {
	if os.Getenv("WSL_DISTRO_NAME") == "" || !strings.HasPrefix(codex.CodexHome, "/mnt/") {
		return nil
	}
	return []Finding{{
		Check: configCheck, Level: Warning,
		Summary: "CODEX_HOME is shared with Windows, whose Codex cannot run the Linux program that Patchbay writes there",
		Fix:     "Unset CODEX_HOME in WSL, so that each system has a configuration of its own",
	}}
}
