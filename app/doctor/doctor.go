// Package doctor finds what stands between Codex and a working gateway, and
// says how to mend each thing. The command line and the window both show it.
package doctor

import (
	"context"
	"slices"
	"sync"

	"patchbay/app"
	"patchbay/app/health"
	"patchbay/app/remedy"
	"patchbay/app/store"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem" // Codex cannot work through Patchbay
)

// Finding is the outcome of one check. Summary and Fix are sentences without
// the final stop.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Summary string `json:"summary"`
	// A finding that is not OK has a Remedy, which each interface words, or else a
	// Fix, for steps that are the same everywhere because they lie outside Patchbay.
	Remedy remedy.Remedy `json:"remedy,omitzero"`
	Fix    string        `json:"fix,omitzero"`
	// Cause is set if the finding is one of the status's problems.
	Cause health.ProblemKind `json:"cause,omitzero"`
	// Apply carries out the remedy or fix. It is nil if the user has to.
	Apply func(context.Context) error `json:"-"`
	// Optional marks an Apply that is a matter of choice, which FixAll leaves alone.
	Optional bool `json:"-"`
}

// Safe reports whether FixAll applies the fix.
func (f Finding) Safe() bool { return f.Apply != nil && !f.Optional }

// An examination holds what the checks share. They look for what the status
// does not know.
type examination struct {
	app   *app.App
	state *store.State
}

type check func(context.Context) []Finding

// Run makes every check. It asks the keychain and each gateway, so it can take seconds.
func Run(ctx context.Context, a *app.App) []Finding {
	e := examination{a, a.Store.State()}
	findings := runAll(ctx, e.files, e.proxy, e.keychain, e.gateways, codexVersion, e.codexConfig)
	// The checks have just asked every gateway, so the status is up to date.
	for _, problem := range a.Client.Reassess(ctx).Problems {
		findings = e.withProblem(findings, problem)
	}
	return findings
}

// withProblem makes sure that the findings show a problem of the status, so that
// the doctor never passes what the tray and `status` complain of.
func (e examination) withProblem(findings []Finding, problem health.Problem) []Finding {
	found := Finding{
		Check: checkOf(problem), Level: problemIf(problem.Blocking || problem.Kind == health.SettingsProblem),
		Summary: problem.Text, Remedy: problem.Remedy, Cause: problem.Kind,
	}
	if problem.Remedy.Action == remedy.ConfigureCodex {
		found.Apply = e.configure
	}
	sameCheck := func(f Finding) bool { return f.Check == found.Check }
	i := slices.IndexFunc(findings, sameCheck)
	switch {
	case slices.ContainsFunc(findings, func(f Finding) bool { return sameCheck(f) && f.Cause == found.Cause }):
		return findings
	case i < 0:
		return append(findings, found)
	case findings[i].Level == OK:
		return slices.Replace(findings, i, i+1, found)
	}
	return slices.Insert(findings, i, found)
}

const (
	settingsCheck = "Settings"
	proxyCheck    = "Proxy"
	configCheck   = "Codex config"
)

func gatewayCheck(name string) string { return "Gateway " + name }

func checkOf(problem health.Problem) string {
	switch problem.Kind {
	case health.ListenProblem:
		return proxyCheck
	case health.CodexProblem, health.StaleCodexProblem:
		return configCheck
	case health.NoGatewayProblem, health.NoActiveGatewayProblem:
		return "Gateways"
	case health.SettingsProblem, health.StorageProblem:
		return settingsCheck
	}
	return gatewayCheck(problem.Gateway)
}

// runAll runs checks side by side, and keeps their findings in order.
func runAll(ctx context.Context, checks ...check) []Finding {
	findings := make([][]Finding, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { findings[i] = check(ctx) })
	}
	group.Wait()
	return slices.Concat(findings...)
}

// FixAll applies the safe fixes, and reports the outcome of each.
func FixAll(ctx context.Context, findings []Finding, report func(Finding, error)) {
	for _, finding := range findings {
		if finding.Safe() {
			report(finding, finding.Apply(ctx))
		}
	}
}

func passed(check, summary string) []Finding {
	return []Finding{{Check: check, Level: OK, Summary: summary}}
}
