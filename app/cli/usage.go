package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"patchbay/app/usage"
	"patchbay/proxy/profile"
)

func usageCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Show tokens and estimated cost", Args: takes(0, 0),
		Long: `Show tokens and estimated cost. A figure that no gateway reported, or that no
price covers, is "unknown"; one that ends in + leaves such requests out, and one
that starts with ~ includes tokens that Patchbay estimated.

To compare models, FIRST is the mean time to the first token, TOK/S the speed of
writing, FAILED the attempts that failed and REPAIRS what Patchbay had to mend.`,
	}
	asJSON, asCSV := jsonFlag(cmd), cmd.Flags().Bool("csv", false, "print a line for each day, gateway and model")
	days := cmd.Flags().Uint16("days", 0, "only this many `days`, up to today (default: all that is kept)")
	by := cmd.Flags().String("by", "model", "rows of the table: `model`, gateway, project, role or day")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		grouping, err := profile.ParseChoice(*by, []string{"model", "gateway", "project", "role", "day"})
		if err != nil {
			return fmt.Errorf("--by: %w", err)
		}
		var since time.Time
		if *days > 0 {
			since = time.Now().AddDate(0, 0, 1-int(*days))
		}
		switch report, err := usage.Read(e.app.Home.UsageFolder(), since); {
		case err != nil:
			return err
		case *asJSON:
			return report.WriteJSON(cmd.OutOrStdout())
		case *asCSV:
			return report.WriteCSV(cmd.OutOrStdout())
		default:
			return printUsage(cmd, report, grouping)
		}
	}
	return cmd
}

func printUsage(cmd *cobra.Command, report usage.Report, grouping string) error {
	rows := map[string][]usage.Row{"model": report.Models, "gateway": report.Gateways, "project": report.Projects, "role": report.Roles, "day": report.Days}[grouping]
	if len(rows) > 0 {
		rows = append(rows, usage.Row{Group: usage.Group{Day: "Total since " + report.Days[0].Day}, Totals: report.Total})
	}
	heading := []string{strings.ToUpper(grouping), "REQUESTS", "INPUT", "CACHED", "OUTPUT", "COST", "FIRST", "TOK/S", "FAILED", "REPAIRS"}
	return printList(cmd, false, rows, "No usage has been recorded.", heading, func(r usage.Row) []string {
		name := cmp.Or(r.Day, r.Gateway, r.Project, r.Role, "(none)")
		if r.Model != "" {
			name += "/" + r.Model
		}
		firstToken, _ := r.FirstToken()
		return []string{
			name, strconv.Itoa(r.Requests), r.CountText(r.Tokens.Input), r.CacheText(), r.CountText(r.Tokens.Output), r.CostText(),
			secondsText(firstToken), speedText(r.Speed()), strconv.Itoa(r.FailedAttempts), strconv.Itoa(r.Repairs),
		}
	})
}

// absent stands in a table for a figure that is not known.
const absent = "-"

func secondsText(d time.Duration) string {
	if d <= 0 {
		return absent
	}
	return fmt.Sprintf("%.2fs", d.Seconds())
}

func speedText(perSecond float64, known bool) string {
	if !known {
		return absent
	}
	return fmt.Sprintf("%.0f", perSecond)
}
