package health

import (
	"fmt"
	"slices"
	"time"

	"patchbay/app/remedy"
	"patchbay/app/store"
	"patchbay/proxy/budget"
)

// WithBudgets adds how far each budget is spent, and a problem for each that has run out.
func (s Status) WithBudgets(state *store.State, ledger *budget.Ledger) Status {
	standings, err := ledger.Standings(state.Settings.Budgets(), time.Now())
	s.Budgets, s.Problems = standings, slices.Clone(s.Problems)
	if err != nil {
		s.Problems = append(s.Problems, Problem{Kind: StorageProblem, Text: "budgets cannot be kept: " + err.Error(), Blocking: true})
	}
	active := state.Catalog.Active()
	for _, standing := range standings {
		if !standing.IsSpent() {
			continue
		}
		stopsActive := active != nil && len(active.Fallback) == 0 && standing.Covers(active.Gateway, "") && (standing.Limit.InTokens || !active.Prices.AreZero())
		s.Problems = append(s.Problems, Problem{
			Kind: BudgetProblem, Gateway: standing.Gateway, Text: standing.Name() + " is spent", Blocking: stopsActive,
			Remedy: remedy.Remedy{Action: remedy.RaiseBudget, Gateway: standing.Gateway, Subject: standing.Project},
		})
	}
	return s
}

func projectProblems(state *store.State) (problems []Problem) {
	for _, p := range state.Settings.Projects {
		if state.ModelOfProject(p) == nil {
			problems = append(problems, Problem{
				Kind: ProjectProblem, Text: fmt.Sprintf("project %s has no model, as its gateway is gone, so its threads are refused", p.Folder),
				Remedy: remedy.Remedy{Action: remedy.ChooseProjectModel, Subject: p.Folder},
			})
		}
	}
	return problems
}
