package window

import (
	"time"

	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// planRow is one limit of the ChatGPT plan.
type planRow struct {
	period, use string
	share       float64
}

// planRows is nil if no gateway is the plan, and empty until the plan has reported its limits.
func planRows(data *snapshot, now time.Time) (rows []planRow) {
	for _, g := range data.state.Settings.Gateways {
		if !g.IsPlan() || len(rows) > 0 {
			continue
		}
		rows = []planRow{}
		for _, limit := range words.CurrentLimits(data.live.Status.Limits[g.Name], now) {
			rows = append(rows, planRow{words.LimitPeriod(limit), words.LimitUse(limit, now), limit.UsedPercent / 100})
		}
	}
	return rows
}

func planCard(rows []planRow) kit.Object {
	if rows == nil {
		return nil
	}
	var drawn []kit.Object
	for _, row := range rows {
		drawn = append(drawn, kit.Row(12, kit.Grow(kit.Lines(kit.Strong(row.period), row.use)), kit.Meter(160, row.share)))
	}
	if len(rows) == 0 {
		drawn = append(drawn, kit.Note(i18n.T("The plan's use shows here after its next answer.")))
	}
	return kit.Section(i18n.T("ChatGPT plan"), kit.List(drawn...), kit.NewBadge(i18n.T("Untried on the live service"), kit.Warn))
}
