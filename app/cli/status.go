package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"patchbay/app/codexconfig"
	"patchbay/app/health"
	"patchbay/app/product"
	"patchbay/app/remedy"
	"patchbay/app/usage"
)

type fullStatus struct {
	health.Status
	Home string `json:"home"`
}

func statusCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the proxy, the active model, Codex and any problems", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		status := fullStatus{Status: e.currentStatus(cmd.Context()), Home: string(e.home)}
		if *asJSON {
			return printJSON(cmd, status)
		}
		return printTable(cmd, status.rows())
	}
	return cmd
}

// currentStatus asks a gateway that is new or was down, because nothing else
// does while Codex is idle.
func (e *env) currentStatus(ctx context.Context) health.Status {
	status := e.app.Client.Live(ctx).Status
	down := slices.ContainsFunc(status.Problems, func(p health.Problem) bool { return p.Kind == health.OutageProblem && p.Blocking })
	if e.app.Editor.CheckActiveGateway(ctx, down) {
		return e.app.Client.Reassess(ctx)
	}
	return status
}

func conditionText(condition health.Condition) string {
	return map[health.Condition]string{
		health.Blocked:            "Codex cannot work",
		health.Waiting:            "waiting for a gateway",
		health.UsingFallback:      "using a fallback",
		health.Attention:          "Codex can work, but something needs attention",
		health.Stopped:            "stopped",
		health.Working:            "working",
		health.CodexNotConfigured: "ready, but Codex does not use Patchbay yet",
		health.Ready:              "ready",
	}[condition]
}

func codexText(codex codexconfig.Status) string {
	switch {
	case !codex.Configured:
		return withAdvice("does not use Patchbay", remedy.Remedy{Action: remedy.ConfigureCodex})
	case codex.Stale:
		return withAdvice("names another Patchbay, address or folder", remedy.Remedy{Action: remedy.ConfigureCodex})
	case codex.Pinned != "":
		return withAdvice("uses Patchbay, but /model has pinned "+codex.Pinned, remedy.Remedy{Action: remedy.UnpinModel})
	}
	return "uses Patchbay"
}

func (s fullStatus) rows() [][]string {
	rows := [][]string{
		{"Status", conditionText(s.Condition)},
		{"Proxy", s.proxy()},
		{"Model", cmp.Or(s.Active, "none")},
		{"Codex", codexText(s.Codex)},
		{"Today", fmt.Sprintf("%s, %s tokens, cost %s", counted(s.Today.Requests, "request"), s.Today.Tokens, s.Today.Cost)},
		{"Folder", s.Home},
	}
	for _, standing := range s.Budgets {
		rows = append(rows, []string{"Budget", fmt.Sprintf("%s (%.0f%%) is spent of %s", usage.FormatSpent(standing), standing.Share()*100, standing.Name())})
	}
	if s.Fallback != nil {
		rows = append(rows, []string{"Fallback", s.Fallback.Serving + " is serving in place of " + s.Fallback.For})
	}
	for _, wait := range s.Waiting {
		rows = append(rows, []string{"Waiting", fmt.Sprintf("for %s (%s); the next try is at %s", wait.Gateway, wait.Fault, wait.Until.Local().Format(time.TimeOnly))})
	}
	if !s.CaptureUntil.IsZero() {
		rows = append(rows, []string{"Capture", "saving prompts and answers until " + s.CaptureUntil.Local().Format("15:04")})
	}
	for _, problem := range s.Problems {
		rows = append(rows, []string{"Problem", withAdvice(problem.Text, problem.Remedy)})
	}
	return rows
}

func (s fullStatus) proxy() string {
	switch {
	case s.Address != "":
		return fmt.Sprintf("running on %s (process %d, version %s), %s in progress", s.Address, s.PID, s.Version, counted(s.Streams, "request"))
	case s.Running:
		return fmt.Sprintf("running (process %d), but not serving", s.PID)
	case s.Codex.Configured:
		return "not running; Codex starts it when needed"
	}
	return "not running"
}

func diagnosticsCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "diagnostics", Short: "Print a report with no secrets, for a bug report", Args: takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			sayLines(cmd, e.app.Diagnostics(cmd.Context()))
		},
	}
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: takes(0, 0), PersistentPreRun: func(*cobra.Command, []string) {}}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return printJSON(cmd, map[string]string{"name": product.Name, "version": product.Version, "os": runtime.GOOS, "arch": runtime.GOARCH, "go": runtime.Version()})
		}
		say(cmd, "%s %s", product.Name, product.Version)
		return nil
	}
	return cmd
}
