// Package doctor finds what stands between Codex and a working gateway, and
// says how to mend each thing. The command line and the window both show it.
package doctor

import (
	"context"
	"slices"
	"sync"

	"patchbay/app"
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
	Fix     string `json:"fix,omitzero"`
	// Apply carries out Fix. It is nil if the user has to.
	Apply func(context.Context) error `json:"-"`
	// Optional marks an Apply that is a matter of choice, which FixAll leaves alone.
	Optional bool `json:"-"`
}

// Safe reports whether FixAll applies the fix.
func (f Finding) Safe() bool { return f.Apply != nil && !f.Optional }

// An examination holds what the checks share.
type examination struct {
	app   *app.App
	state *store.State
}

type check func(context.Context) []Finding

// Run makes every check. It asks the keychain and each gateway, so it can take seconds.
func Run(ctx context.Context, a *app.App) []Finding {
	e := examination{a, a.Store.State()}
	return runAll(ctx, e.settings, e.proxy, e.keychain, e.gateways, codexVersion, e.codexConfig)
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
