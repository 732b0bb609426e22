package window

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"patchbay/app"
	"patchbay/app/usage"
	"patchbay/ui/window/kit"
)

// shortList is how many rows a breakdown shows before the rest are folded away.
const shortList = 12

// usagePage shows tokens and cost over a number of days.
type usagePage struct {
	*window
	days    int
	byCost  bool
	report  usage.Report
	counted *app.Today // today's totals when the report was last read
	reading *job
	body    *kit.Slot
	chart   *kit.Slot
}

func (w *window) usage() page {
	p := &usagePage{window: w, days: 7, body: kit.NewSlot(), chart: kit.NewSlot(), reading: w.newJob(nil)}
	period := kit.Segments(func(i int) {
		p.days = []int{7, 30, 90}[i]
		p.read()
	}, "7 days", "30 days", "90 days")
	return page{
		section: usageSection,
		view:    scrollingPage(pageHead("Usage", period, kit.Secondary("Copy CSV", p.copyCSV).With(kit.Copy)), p.body),
		update:  p.update,
	}
}

func (p *usagePage) update() {
	if (p.counted == nil || *p.counted != p.live.Status.Today) && !p.reading.busy() {
		p.read()
	}
}

func (p *usagePage) firstDay() time.Time { return time.Now().AddDate(0, 0, 1-p.days) }

func (p *usagePage) read() {
	since := p.firstDay()
	p.counted = new(p.live.Status.Today)
	start(p.reading, "", func(context.Context) (usage.Report, error) { return usage.Read(p.app.UsageFolder(), since) }, func(report usage.Report, err error) {
		p.report = report
		switch {
		case err != nil:
			p.body.Set(errorBanner(err.Error()))
		case report.Total.Requests == 0:
			p.body.Set(kit.Panel(kit.Empty(kit.Bars, fmt.Sprintf("No usage in the last %d days", p.days),
				"Tokens and estimated cost appear here once Codex has sent a request. They never leave this computer.")))
		default:
			p.body.Set(p.figures())
		}
		p.update()
	})
}

func (p *usagePage) figures() kit.Object {
	p.drawChart()
	measure := kit.Segments(func(i int) {
		p.byCost = i == 1
		p.drawChart()
	}, "Tokens", "Cost")
	if p.byCost {
		measure.Set(1)
	}
	return kit.Column(sectionGap,
		kit.Column(12, totalTiles(p.report.Total), kit.Card(kit.Row(8, kit.Grow(kit.Strong("By day")), measure), p.chart)),
		kit.Section("By gateway", breakdown("Gateway", p.report.Gateways, p.report.Total)),
		kit.Section("By model", breakdown("Model", p.report.Models, p.report.Total)),
		kit.Small("Costs are estimates from each model's prices. A + marks a figure that leaves out requests with no known price or count.").Wrap())
}

func totalTiles(t usage.Totals) kit.Object {
	unpriced, failed := "at list prices", "none failed"
	if t.Unpriced() > 0 {
		unpriced = humanize.Comma(int64(t.Unpriced())) + " unpriced"
	}
	if t.Failed > 0 {
		failed = humanize.Comma(int64(t.Failed)) + " failed"
	}
	return kit.Grid(4, 12,
		kit.Stat("Estimated cost", t.CostText(), unpriced),
		kit.Stat("Tokens", t.TokensText(), t.CountText(t.Tokens.Output)+" output"),
		kit.Stat("Cache hits", t.CacheText(), "of input tokens"),
		kit.Stat("Requests", humanize.Comma(int64(t.Requests)), failed))
}

func (p *usagePage) drawChart() {
	series := []kit.Series{{Name: "Cached input", Tone: kit.AccentPale}, {Name: "New input", Tone: kit.Accent}, {Name: "Output", Tone: kit.Teal}}
	format := func(tokens float64) string { return usage.FormatTokens(int64(tokens)) }
	if p.byCost {
		if _, known := p.report.Total.Cost(); !known {
			p.chart.Set(kit.Empty(kit.Bars, "The cost is unknown", "None of these models has a price. You can set prices under Models."))
			return
		}
		series = []kit.Series{{Name: "Estimated cost", Tone: kit.Accent}}
		format = func(dollars float64) string { return strings.TrimSuffix(usage.FormatCost(dollars), ".00") }
	}
	bars := make([]kit.Bar, p.days)
	for i := range bars {
		day := p.firstDay().AddDate(0, 0, i)
		t := p.report.Day(day)
		bars[i] = kit.Bar{
			Label:   day.Format("Jan 2"),
			Values:  []float64{float64(t.Tokens.Cached), float64(max(0, t.Tokens.Input-t.Tokens.Cached)), float64(t.Tokens.Output)},
			Readout: joined(day.Format("Mon, Jan 2"), count(t.Requests, "request"), t.TokensText()+" tokens", "cost "+t.CostText()),
		}
		if p.byCost {
			dollars, _ := t.Cost()
			bars[i].Values = []float64{dollars}
		}
	}
	p.chart.Set(kit.NewChart(170, series, bars, format))
}

func breakdown(title string, rows []usage.Row, total usage.Totals) kit.Object {
	line := func(style func(string) *kit.Text, name, share kit.Object, figures ...string) kit.Object {
		cells := kit.Row(8, kit.Grow(name), kit.Sized(64, 0, share))
		for _, figure := range figures {
			text := style(figure).Right()
			if figure == usage.Unknown {
				text.In(kit.Muted)
			}
			cells.Objects = append(cells.Objects, kit.Sized(66, 0, text))
		}
		return cells
	}
	lines := func(rows []usage.Row) (all []kit.Object) {
		for _, r := range rows {
			name := kit.Row(8, kit.Body(r.Gateway))
			if r.Model != "" {
				name = kit.Column(0, kit.Body(r.Model), kit.Small(r.Gateway))
			}
			share := float64(r.Tokens.Input+r.Tokens.Output) / float64(max(1, total.Tokens.Input+total.Tokens.Output))
			all = append(all, line(kit.Body, name, kit.Meter(64, share), humanize.Comma(int64(r.Requests)), r.TokensText(), r.CacheText(), r.CostText()))
		}
		return all
	}
	titles := line(kit.Small, kit.Small(title), kit.Small("Share"), "Requests", "Tokens", "Cached", "Cost")
	list := kit.List(append([]kit.Object{titles}, lines(rows[:min(len(rows), shortList)])...)...)
	if len(rows) <= shortList {
		return list
	}
	rest := rows[shortList:]
	return kit.Column(8, list, kit.NewDisclosure(fmt.Sprint(len(rest), " more"), func() kit.Object { return kit.List(lines(rest)...) }))
}

func (p *usagePage) copyCSV() {
	var text strings.Builder
	if err := p.report.WriteCSV(&text); err != nil {
		p.showError(err)
		return
	}
	p.copy("CSV", text.String())
}
