// Package health says whether Codex can work through Patchbay, and if not, why.
// The tray, the window, `status` and `doctor` all show its Status.
package health

import (
	"slices"
	"time"

	"patchbay/app/activity"
	"patchbay/app/codexconfig"
	"patchbay/app/product"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/usage"
	"patchbay/proxy/budget"
	"patchbay/proxy/record"
)

// Condition is the one value that says whether Codex can work.
type Condition string

// The conditions. The first that applies is the one that holds.
const (
	Blocked            Condition = "blocked" // Codex cannot work, and the first problem says why.
	Waiting            Condition = "waiting" // A request waits for a gateway's fault to pass.
	UsingFallback      Condition = "fallback"
	Attention          Condition = "attention" // Codex can work, but there is a problem.
	Stopped            Condition = "stopped"   // A configured Codex starts the proxy when it needs it.
	Working            Condition = "working"
	CodexNotConfigured Condition = "codex_not_configured"
	Ready              Condition = "ready"
)

// Status is how Patchbay is doing.
type Status struct {
	Condition Condition `json:"condition"`
	Problems  []Problem `json:"problems"` // Those that block Codex come first.

	Running bool   `json:"running"`
	Version string `json:"version"`
	PID     int    `json:"pid,omitzero"`
	Address string `json:"address,omitzero"` // where it listens; empty if it does not
	Active  string `json:"active,omitzero"`  // the active model's slug
	activity.Summary
	Today        Today              `json:"today"`
	Budgets      []budget.Standing  `json:"budgets,omitempty"`
	CaptureUntil time.Time          `json:"capture_until,omitzero"` // zero once capture is off
	Codex        codexconfig.Status `json:"codex"`
}

// Today is the day's usage, as text that may say "unknown".
type Today struct {
	Requests int    `json:"requests"`
	Tokens   string `json:"tokens"`
	Cost     string `json:"cost"`
}

// Live is the proxy's status and its latest requests, oldest first.
type Live struct {
	Status   Status          `json:"status"`
	Requests []record.Record `json:"requests"`
}

// FollowPath is the route on which the proxy sends a Live after each change.
// Its status is not yet concluded.
const FollowPath = "/patchbay/follow"

// Of returns what the files and the traffic show. The caller adds what it knows
// of the proxy's process, and then calls Conclude.
func Of(home settings.Home, state *store.State, traffic activity.Summary, today usage.Totals) Status {
	status := Status{
		Version: product.Version, Active: state.ActiveSlug(), Summary: traffic,
		Today:    Today{today.Requests, today.TokensText(), today.CostText()},
		Problems: slices.Concat(fileProblems(home, state), GatewayProblems(state, traffic), projectProblems(state)),
	}
	if time.Now().Before(state.Settings.CaptureUntil) {
		status.CaptureUntil = state.Settings.CaptureUntil
	}
	return status
}

// CodexSetup is what Codex's configuration says, and what is wrong with it.
type CodexSetup struct {
	status   codexconfig.Status
	problems []Problem
}

// ReadCodexSetup runs in the process that shows the status, whose CODEX_HOME may not be the proxy's.
func ReadCodexSetup(home settings.Home) CodexSetup {
	status, problems := readCodex(home)
	return CodexSetup{status, problems}
}

// Conclude adds Codex's side, and sets the condition.
func (s Status) Conclude(codex CodexSetup) Status {
	s.Codex = codex.status
	return s.withProblems(slices.Concat(s.Problems, codex.problems))
}

// WithGatewayProblems replaces the result of GatewayProblems with a newer one.
func (s Status) WithGatewayProblems(newer []Problem) Status {
	others := slices.DeleteFunc(slices.Clone(s.Problems), Problem.AboutGateways)
	return s.withProblems(append(others, newer...))
}

func (s Status) withProblems(problems []Problem) Status {
	var blocking, others []Problem
	for _, problem := range problems {
		if problem.Blocking {
			blocking = append(blocking, problem)
		} else {
			others = append(others, problem)
		}
	}
	s.Problems = append(blocking, others...)
	s.Condition = s.condition()
	return s
}

func (s Status) condition() Condition {
	switch {
	case len(s.Problems) > 0 && s.Problems[0].Blocking:
		return Blocked
	case len(s.Waiting) > 0:
		return Waiting
	case s.Fallback != nil:
		return UsingFallback
	case len(s.Problems) > 0:
		return Attention
	case !s.Running:
		return Stopped
	case s.Streams > 0:
		return Working
	case !s.Codex.Configured:
		return CodexNotConfigured
	}
	return Ready
}
