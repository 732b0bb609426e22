package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"patchbay/app/doctor"
)

func doctorCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Find what keeps Codex from working, and how to fix it", Args: takes(0, 0),
		Long: "Check the settings, proxy, keychain, gateways, Codex and its configuration. The exit status is 1 if there is a problem; warnings do not count.",
	}
	asJSON := jsonFlag(cmd)
	fix := cmd.Flags().Bool("fix", false, "apply the safe fixes, then check again")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		findings := e.examine(cmd.Context())
		if *fix && slices.ContainsFunc(findings, doctor.Finding.Safe) {
			doctor.FixAll(cmd.Context(), findings, func(finding doctor.Finding, err error) {
				if err != nil {
					remark(cmd, "Not fixed: "+finding.Summary+": "+errorText(err))
					return
				}
				remark(cmd, "Fixed: "+finding.Summary)
			})
			findings = e.examine(cmd.Context())
		}
		switch {
		case cmd.Context().Err() != nil:
			return cmd.Context().Err()
		case *asJSON:
			err = printJSON(cmd, findings)
		default:
			err = printTable(cmd, findingRows(findings))
		}
		if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Problem }) {
			return exitCode(1)
		}
		return err
	}
	return cmd
}

// examine runs the doctor, and words each remedy for a terminal.
func (e *env) examine(ctx context.Context) []doctor.Finding {
	findings := doctor.Run(ctx, e.app)
	for i, finding := range findings {
		findings[i].Fix = cmp.Or(finding.Fix, advice(finding.Remedy))
	}
	return findings
}

func findingRows(findings []doctor.Finding) (rows [][]string) {
	for _, finding := range findings {
		rows = append(rows, []string{string(finding.Level), finding.Check, finding.Summary})
		if finding.Safe() {
			finding.Fix += " (`patchbay doctor --fix` does this)"
		}
		if finding.Fix != "" {
			rows = append(rows, []string{"", "", "Fix: " + finding.Fix})
		}
	}
	return rows
}
