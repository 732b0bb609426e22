package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/codexconfig"
	"patchbay/app/health"
	"patchbay/app/product"
)

type fullStatus struct {
	health.Status
	Home  string             `json:"home"`
	Codex codexconfig.Status `json:"codex"`
}

func statusCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the proxy, the active model, Codex and any problems", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		status := fullStatus{Status: e.app.Client.Live(cmd.Context()).Status, Home: string(e.home)}
		codex, err := e.app.Codex()
		if err == nil {
			status.Codex, err = codex.Status()
		}
		if err != nil {
			status.Problems = append(status.Problems, health.Problem{Kind: health.CodexProblem, Text: err.Error()})
		}
		if *asJSON {
			return printJSON(cmd, status)
		}
		return printTable(cmd, status.rows())
	}
	return cmd
}

func (s fullStatus) rows() [][]string {
	rows := [][]string{
		{"Proxy", s.proxy()},
		{"Model", cmp.Or(s.Active, "none; add a gateway, or choose one with `patchbay use`")},
		{"Codex", s.codex()},
		{"Today", fmt.Sprintf("%s, %s tokens, cost %s", counted(s.Today.Requests, "request"), s.Today.Tokens, s.Today.Cost)},
		{"Folder", s.Home},
	}
	if s.Fallback != nil {
		rows = append(rows, []string{"Fallback", s.Fallback.Serving + " is serving in place of " + s.Fallback.For})
	}
	if !s.CaptureUntil.IsZero() {
		rows = append(rows, []string{"Capture", "saving prompts and answers until " + s.CaptureUntil.Local().Format("15:04")})
	}
	for _, problem := range s.Problems {
		rows = append(rows, []string{"Problem", problem.Text})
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

func (s fullStatus) codex() string {
	switch {
	case !s.Codex.Configured:
		return "does not use Patchbay; run `patchbay codex configure`"
	case s.Codex.Stale:
		return "names another Patchbay, address or folder; run `patchbay codex configure`"
	case s.Codex.Pinned != "":
		return "uses Patchbay, but /model has pinned " + s.Codex.Pinned + "; `patchbay use` undoes that"
	}
	return "uses Patchbay"
}

func diagnosticsCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "diagnostics", Short: "Print a report with no secrets, for a bug report", Args: takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			for line := range strings.Lines(e.app.Diagnostics(cmd.Context())) {
				say(cmd, "%s", line)
			}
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
