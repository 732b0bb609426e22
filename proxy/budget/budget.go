package budget

import (
	"fmt"
	"slices"
)

// warningShare is the part of a budget at which the user is told.
const warningShare = 0.8

// Budget is a limit on one gateway, on one project or, with neither named, on everything.
type Budget struct {
	Gateway string `json:"gateway,omitzero"`
	Project string `json:"project,omitzero"` // its folder
	Limit   Limit  `json:"limit"`
	// FormerNames are the gateway's, since what it spent under them still counts.
	FormerNames []string `json:"-"`
}

// Covers reports whether a project's use of a gateway counts toward the budget.
func (b Budget) Covers(gateway, project string) bool {
	if b.Gateway != "" {
		return b.Gateway == gateway || slices.Contains(b.FormerNames, gateway)
	}
	return b.Project == "" || b.Project == project
}

// Name says in a sentence which budget is meant.
func (b Budget) Name() string {
	switch {
	case b.Gateway != "":
		return fmt.Sprintf("the budget of %s for gateway %s", b.Limit.Display(), b.Gateway)
	case b.Project != "":
		return fmt.Sprintf("the budget of %s for project %s", b.Limit.Display(), b.Project)
	}
	return fmt.Sprintf("the overall budget of %s", b.Limit.Display())
}

// Standing is a budget with what has been spent of it in the present period.
type Standing struct {
	Budget
	Spent float64 `json:"spent"` // in the limit's unit
}

// Share is the part of the budget that is spent. It may pass 1.
func (s Standing) Share() float64 { return s.Spent / s.Limit.Amount }

// IsLow reports whether enough is spent that the user should know.
func (s Standing) IsLow() bool { return s.hasReached(warningShare) }

// IsSpent reports whether the limit is reached.
func (s Standing) IsSpent() bool { return s.hasReached(1) }

// hasReached allows for rounding, by which ten times ten cents are less than a dollar.
func (s Standing) hasReached(share float64) bool { return s.Share() >= share-1e-12 }
