package health

import (
	"patchbay/app/codexconfig"
	"patchbay/app/codexsync"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/store"
)

// Problem is something that keeps Codex from working, or from working well.
// Each interface words its kind and its remedy.
type Problem struct {
	Kind     ProblemKind   `json:"kind"`
	Gateway  string        `json:"gateway,omitzero"`
	Text     string        `json:"text"`     // what was seen, without advice
	Blocking bool          `json:"blocking"` // A new Codex thread would fail.
	Remedy   remedy.Remedy `json:"remedy,omitzero"`
}

// ProblemKind is the cause of a problem. Together with the gateway it tells one
// problem from another.
type ProblemKind string

// The kinds of problem.
const (
	ListenProblem          ProblemKind = "listen"
	SettingsProblem        ProblemKind = "settings"
	StorageProblem         ProblemKind = "storage"
	NoGatewayProblem       ProblemKind = "no_gateway"
	NoActiveGatewayProblem ProblemKind = "no_active_gateway"
	NoModelProblem         ProblemKind = "no_model"
	KeyProblem             ProblemKind = "key"
	CertificateProblem     ProblemKind = "certificate"
	QuotaProblem           ProblemKind = "quota"
	BudgetProblem          ProblemKind = "budget"
	ProjectProblem         ProblemKind = "project"
	OutageProblem          ProblemKind = "outage"
	RateLimitProblem       ProblemKind = "rate_limit"
	CodexProblem           ProblemKind = "codex"       // Its configuration is unusable, or could not be updated.
	StaleCodexProblem      ProblemKind = "codex_stale" // Its configuration names another address, program or folder.
)

// CannotListen is the problem of a port that the proxy cannot have. A proxy that
// still serves at its old address blocks nothing.
func CannotListen(text string, serving bool) Problem {
	return Problem{Kind: ListenProblem, Text: text, Blocking: !serving, Remedy: remedy.Remedy{Action: remedy.ChangeAddress}}
}

func fileProblems(home settings.Home, state *store.State) (problems []Problem) {
	if state.SettingsErr != nil {
		problems = append(problems, Problem{
			Kind: SettingsProblem, Text: state.SettingsErr.Error() + " (the last good settings stay in use)",
			Blocking: len(state.Settings.Gateways) == 0, Remedy: remedy.Remedy{Action: remedy.CorrectFile, Subject: home.File()},
		})
	}
	if state.DataErr != nil {
		problems = append(problems, Problem{Kind: StorageProblem, Text: state.DataErr.Error()})
	}
	return problems
}

// readCodex takes a Codex that uses another provider for the user's choice, and
// not for a problem.
func readCodex(home settings.Home) (status codexconfig.Status, problems []Problem) {
	codex, err := codexsync.Config(home)
	if err != nil {
		return status, []Problem{{Kind: CodexProblem, Text: err.Error()}}
	}
	correct := remedy.Remedy{Action: remedy.CorrectFile, Subject: codex.Path()}
	status, err = codex.Status()
	stale := Problem{Kind: StaleCodexProblem, Blocking: true, Remedy: remedy.Remedy{Action: remedy.ConfigureCodex}}
	switch {
	case err != nil:
		return status, []Problem{{Kind: CodexProblem, Text: err.Error(), Blocking: true, Remedy: correct}}
	case !status.Configured && status.Provider == codexconfig.ID:
		stale.Text = status.Path + " selects the provider patchbay, but lacks Patchbay's table for it"
		return status, []Problem{stale}
	case !status.Configured:
		return status, nil
	case status.Stale:
		stale.Text = status.Path + " names another address, program or data folder than this Patchbay's"
		problems = append(problems, stale)
	}
	for _, hazard := range codex.FatalHazards() {
		correct.Subject = hazard.Path
		problems = append(problems, Problem{Kind: CodexProblem, Text: hazard.Summary, Blocking: true, Remedy: correct})
	}
	return status, problems
}
