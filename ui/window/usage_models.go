package window

import (
	"github.com/dustin/go-humanize"

	"patchbay/app/usage"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// modelComparison sets the models side by side. Each has its name on a line of
// its own, because six figures leave no room for it in a small window.
func modelComparison(rows []usage.Row) kit.Object {
	titles := figureRow(kit.Small, i18n.T("First token"), i18n.T("Tokens/s"), i18n.T("Cached"), i18n.T("Failures"), i18n.T("Repairs"), i18n.T("Cost"))
	return foldedList(titles, rows, func(r usage.Row) kit.Object {
		amount := joined(i18n.Count(r.Requests, "%s request", "%s requests"), i18n.T("%s tokens", i18n.Lookup(r.TokensText())))
		firstToken, _ := r.FirstToken() // An unknown time is zero, which shows as a dash.
		return kit.Column(4,
			kit.Row(12, kit.Grow(kit.Strong(r.Gateway+"/"+r.Model)), kit.Small(amount)),
			figureRow(kit.Body, durationText(firstToken), speedText(r.Speed()), shareText(r.CacheShare()),
				humanize.Comma(int64(r.FailedAttempts)), humanize.Comma(int64(r.Repairs)), i18n.Lookup(r.CostText())))
	})
}

func figureRow(style func(string) *kit.Text, figures ...string) kit.Object {
	row := kit.Row(8)
	for _, figure := range figures {
		row.Objects = append(row.Objects, kit.Grow(style(figure)))
	}
	return row
}
