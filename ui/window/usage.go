package window

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"patchbay/app/health"
	"patchbay/app/usage"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// shortList is how many rows a breakdown shows before the rest are folded away.
const shortList = 12

// usagePage shows tokens and cost over a number of days.
type usagePage struct {
	folder  string
	data    *snapshot
	dialogs *dialogs
	reading *job

	days    int
	byCost  bool
	report  usage.Report
	counted *health.Today // today's totals when the report was last read
	body    *kit.Slot
	chart   *kit.Slot
	budgets *kit.Slot
}

func (p *usagePage) build() page {
	p.days, p.body, p.chart, p.budgets = 7, kit.NewSlot(), kit.NewSlot(), kit.NewSlot()
	period := kit.Segments(0, func(i int) {
		p.days = []int{7, 30, 90}[i]
		p.read()
	}, i18n.T("7 days"), i18n.T("30 days"), i18n.T("90 days"))
	return page{
		section: usageSection,
		view:    scrollingPage(pageHead(i18n.T("Usage"), period, kit.Secondary(i18n.T("Copy CSV"), p.copyCSV).With(kit.Copy)), p.budgets, p.body),
		update:  p.update,
	}
}

func (p *usagePage) update() {
	standings := p.data.live.Status.Budgets
	p.budgets.Draw(func() kit.Object { return budgetList(standings) }, standings)
	if (p.counted == nil || *p.counted != p.data.live.Status.Today) && !p.reading.busy() {
		p.read()
	}
}

func (p *usagePage) firstDay() time.Time { return time.Now().AddDate(0, 0, 1-p.days) }

func (p *usagePage) read() {
	since := p.firstDay()
	p.counted = new(p.data.live.Status.Today)
	startJob(p.reading, "", func(context.Context) (usage.Report, error) { return usage.Read(p.folder, since) }, func(report usage.Report, err error) {
		p.report = report
		switch {
		case err != nil:
			p.body.Set(errorBanner(words.Error(err)))
		case report.Total.Requests == 0:
			p.body.Set(kit.Panel(kit.Empty(kit.Bars, i18n.T("No usage in the last %d days", p.days),
				i18n.T("Tokens and estimated cost appear here once Codex has sent a request. They never leave this computer."))))
		default:
			p.body.Set(p.figures())
		}
		p.update()
	})
}

func (p *usagePage) figures() kit.Object {
	p.drawChart()
	chosen := 0
	if p.byCost {
		chosen = 1
	}
	measure := kit.Segments(chosen, func(i int) {
		p.byCost = i == 1
		p.drawChart()
	}, i18n.T("Tokens"), i18n.T("Cost"))
	return kit.Column(sectionGap,
		kit.Column(12, totalTiles(p.report.Total), kit.Card(kit.Row(8, kit.Grow(kit.Strong(i18n.T("By day"))), measure), p.chart)),
		kit.Section(i18n.T("Compare models"), modelComparison(p.report.Models)),
		kit.Section(i18n.T("By gateway"), shares(i18n.T("Gateway"), p.report.Gateways, p.report.Total, func(r usage.Row) string { return r.Gateway })),
		kit.Section(i18n.T("By project"), shares(i18n.T("Project"), p.report.Projects, p.report.Total, p.projectName)),
		kit.Section(i18n.T("By role"), shares(i18n.T("Role"), p.report.Roles, p.report.Total, func(r usage.Row) string { return roleText(record.Kind(r.Role)) })),
		kit.Small(i18n.T("Costs are estimates from each model's prices. A + marks a figure that leaves out requests with no known price or count, and a ~ one with estimated tokens. Failures count every failed attempt.")).Wrap())
}

func totalTiles(t usage.Totals) kit.Object {
	unpriced, failed := i18n.T("at list prices"), i18n.T("none failed")
	if t.Unpriced() > 0 {
		unpriced = i18n.T("%s unpriced", humanize.Comma(int64(t.Unpriced())))
	}
	if t.Failed > 0 {
		failed = i18n.T("%s failed", humanize.Comma(int64(t.Failed)))
	}
	return kit.Grid(4, 12,
		kit.Stat(i18n.T("Estimated cost"), i18n.Lookup(t.CostText()), unpriced),
		kit.Stat(i18n.T("Tokens"), i18n.Lookup(t.TokensText()), i18n.T("%s output", i18n.Lookup(t.CountText(t.Tokens.Output)))),
		kit.Stat(i18n.T("Cache hits"), i18n.Lookup(t.CacheText()), i18n.T("of input tokens")),
		kit.Stat(i18n.T("Requests"), humanize.Comma(int64(t.Requests)), failed))
}

func (p *usagePage) drawChart() {
	series := []kit.Series{{Name: i18n.T("Cached input"), Tone: kit.AccentPale}, {Name: i18n.T("New input"), Tone: kit.Accent}, {Name: i18n.T("Output"), Tone: kit.Teal}}
	format := func(tokens float64) string { return usage.FormatTokens(int64(tokens)) }
	if p.byCost {
		if _, known := p.report.Total.Cost(); !known {
			p.chart.Set(kit.Empty(kit.Bars, i18n.T("The cost is unknown"), i18n.T("None of these models has a price. You can set prices under Models.")))
			return
		}
		series = []kit.Series{{Name: i18n.T("Estimated cost"), Tone: kit.Accent}}
		format = func(dollars float64) string { return strings.TrimSuffix(usage.FormatCost(dollars), ".00") }
	}
	bars := make([]kit.Bar, p.days)
	for i := range bars {
		day := p.firstDay().AddDate(0, 0, i)
		t := p.report.Day(day)
		bars[i] = kit.Bar{
			Label:   dayText(day),
			Values:  []float64{float64(t.Tokens.Cached), float64(max(0, t.Tokens.Input-t.Tokens.Cached)), float64(t.Tokens.Output)},
			Readout: joined(dayText(day), i18n.Count(t.Requests, "%s request", "%s requests"), i18n.T("%s tokens, cost %s", i18n.Lookup(t.TokensText()), i18n.Lookup(t.CostText()))),
		}
		if p.byCost {
			dollars, _ := t.Cost()
			bars[i].Values = []float64{dollars}
		}
	}
	p.chart.Set(kit.NewChart(170, series, bars, format))
}

// projectName is the folder's own name, with its parent's if another folder has that too.
func (p *usagePage) projectName(r usage.Row) string {
	name := words.Project(r.Project)
	if name == "" {
		return i18n.T("No folder")
	}
	if slices.ContainsFunc(p.report.Projects, func(other usage.Row) bool { return other.Project != r.Project && words.Project(other.Project) == name }) {
		return filepath.Join(filepath.Base(filepath.Dir(r.Project)), name)
	}
	return name
}

func shares(title string, rows []usage.Row, total usage.Totals, nameOf func(usage.Row) string) kit.Object {
	line := func(style func(string) *kit.Text, name string, share kit.Object, figures ...string) kit.Object {
		cells := kit.Row(8, kit.Grow(style(name)), kit.Sized(64, 0, share))
		for _, figure := range figures {
			text := style(i18n.Lookup(figure)).Right()
			if figure == usage.Unknown {
				text.In(kit.Muted)
			}
			cells.Objects = append(cells.Objects, kit.Sized(66, 0, text))
		}
		return cells
	}
	titles := line(kit.Small, title, kit.Small(i18n.T("Share")), i18n.T("Requests"), i18n.T("Tokens"), i18n.T("Cached"), i18n.T("Cost"))
	return foldedList(titles, rows, func(r usage.Row) kit.Object {
		share := float64(r.Tokens.Input+r.Tokens.Output) / float64(max(1, total.Tokens.Input+total.Tokens.Output))
		return line(kit.Body, nameOf(r), kit.Meter(64, share), humanize.Comma(int64(r.Requests)), r.TokensText(), r.CacheText(), r.CostText())
	})
}

// foldedList shows the first rows under their titles, and folds the rest away.
func foldedList(titles kit.Object, rows []usage.Row, draw func(usage.Row) kit.Object) kit.Object {
	list := func(rows []usage.Row) kit.Object {
		var lines []kit.Object
		for _, r := range rows {
			lines = append(lines, draw(r))
		}
		return kit.List(lines...)
	}
	first := kit.Column(4, kit.Pad(0, 16, titles), list(rows[:min(len(rows), shortList)]))
	if len(rows) <= shortList {
		return first
	}
	rest := rows[shortList:]
	return kit.Column(8, first, kit.NewDisclosure(i18n.T("%d more", len(rest)), func() kit.Object { return list(rest) }))
}

func (p *usagePage) copyCSV() {
	var text strings.Builder
	if err := p.report.WriteCSV(&text); err != nil {
		p.dialogs.showError(err)
		return
	}
	p.dialogs.copy(i18n.T("CSV copied"), text.String())
}
