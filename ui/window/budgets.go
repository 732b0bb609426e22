package window

import (
	"patchbay/proxy/budget"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

func budgetHelp() string {
	return i18n.T("Dollars or tokens for a day, week or month, such as 5/day or 2M tokens/month.")
}

// budgetLine shows how far a budget is spent.
func budgetLine(standing budget.Standing) kit.Object {
	text := kit.Small(words.Spent(standing))
	if standing.IsSpent() {
		text.In(kit.Bad)
	} else if standing.IsLow() {
		text.In(kit.Warn)
	}
	return kit.Row(8, kit.Meter(64, min(standing.Share(), 1)), text)
}

// budgetList shows every budget, or nothing if there is none.
func budgetList(standings []budget.Standing) kit.Object {
	var rows []kit.Object
	for _, standing := range standings {
		rows = append(rows, kit.Row(8, kit.Grow(kit.Body(words.BudgetName(standing.Budget))), kit.Sized(290, 0, budgetLine(standing))))
	}
	if len(rows) == 0 {
		return nil
	}
	return kit.Section(i18n.T("Budgets"), kit.List(rows...))
}
