package usage

import "patchbay/proxy/budget"

// FormatSpent shows what is spent of a budget, in its unit.
func FormatSpent(standing budget.Standing) string {
	if standing.Limit.InTokens {
		return FormatTokens(int64(standing.Spent))
	}
	return FormatCost(standing.Spent)
}
