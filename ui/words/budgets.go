package words

import (
	"strings"

	"patchbay/app/usage"
	"patchbay/proxy/budget"
	"patchbay/ui/i18n"
)

// BudgetName says what a budget is for.
func BudgetName(b budget.Budget) string {
	switch {
	case b.Gateway != "":
		return i18n.T("Gateway %s", b.Gateway)
	case b.Project != "":
		return i18n.T("Project %s", Project(b.Project))
	}
	return i18n.T("Everything")
}

// Spent says how much of a budget is spent.
func Spent(standing budget.Standing) string {
	spent, limit := usage.FormatSpent(standing), strings.TrimSuffix(usage.FormatCost(standing.Limit.Amount), ".00")
	if standing.Limit.InTokens {
		limit = i18n.T("%s tokens", usage.FormatTokens(int64(standing.Limit.Amount)))
	}
	switch standing.Limit.Period {
	case budget.Day:
		return i18n.T("%s of %s today", spent, limit)
	case budget.Week:
		return i18n.T("%s of %s this week", spent, limit)
	}
	return i18n.T("%s of %s this month", spent, limit)
}
