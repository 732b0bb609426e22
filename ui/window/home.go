package window

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// homePage shows at a glance whether Codex can work, and with what.
type homePage struct {
	data    *snapshot
	nav     navigation
	health  *healthReport
	picker  *modelPicker
	codex   *codexCard
	checkup *checkup

	summary, model, plan, threads, codexSlot *kit.Slot
}

func (p *homePage) build() page {
	p.summary, p.model, p.threads, p.codexSlot = kit.NewSlot(), kit.NewSlot(), kit.NewSlot(), kit.NewSlot()
	p.plan = kit.NewSlot()
	return page{
		section: homeSection,
		view: scrollingPage(pageHead(i18n.T("Home")),
			p.summary,
			kit.Section(i18n.T("Active model"), p.model),
			p.plan,
			p.threads,
			kit.Section("Codex", p.codexSlot),
			p.checkup.build()),
		update: p.update,
	}
}

func (p *homePage) update() {
	if p.data.heard {
		h, today := p.health.current(), p.data.live.Status.Today
		p.summary.Draw(func() kit.Object { return p.summaryCard(h) }, h.label, h.title, h.detail, h.tone, today)
	} else {
		p.summary.Draw(func() kit.Object { return kit.Panel(kit.Sized(0, 140)) })
	}
	m := p.data.state.Catalog.Active()
	p.model.Draw(func() kit.Object { return p.modelCard(m) }, modelFacts(m))
	status := p.data.live.Status
	others := words.OtherModels(status.Threads, status.Active, time.Now())
	p.threads.Draw(func() kit.Object { return otherModelsCard(others) }, others)
	limits := planRows(p.data, time.Now())
	p.plan.Draw(func() kit.Object { return planCard(limits) }, limits, limits == nil)
	p.codexSlot.Draw(p.codex.view, p.data.codex, p.data.codexErr)
	p.checkup.update()
}

func (p *homePage) summaryCard(h healthSummary) kit.Object {
	// There is room for two lines of detail, so that the page does not jump with each request.
	emblem := kit.Pad(7, 0, kit.Emblem(h.glyph, h.tone, 44))
	row := kit.Row(14, emblem, kit.Grow(kit.Column(0, kit.Heading(cmp.Or(h.title, h.label)).Wrap(), kit.Note(h.detail))))
	if h.action != nil {
		row.Add(kit.Secondary(h.nextStep, h.action))
	}
	today := p.data.live.Status.Today
	figure := func(name, value string) kit.Object {
		return kit.Grow(kit.Pad(10, 16, kit.Column(0, kit.Small(name), kit.Heading(value))))
	}
	return kit.Panel(kit.Column(0, kit.Pad(10, 16, row), kit.Rule(), kit.Panes(0,
		figure(i18n.T("Requests today"), humanize.Comma(int64(today.Requests))), kit.Rule(),
		figure(i18n.T("Tokens today"), i18n.Lookup(today.Tokens)), kit.Rule(),
		figure(i18n.T("Estimated cost"), i18n.Lookup(today.Cost)))))
}

// modelFacts is what the card of a model shows.
func modelFacts(m *catalog.Model) []string {
	if m == nil {
		return nil
	}
	return append([]string{m.Slug, m.DisplayName}, abilities(m)...)
}

func abilities(m *catalog.Model) []string {
	all := []string{i18n.T("%s context", windowText(m))}
	if m.SeesImages() {
		all = append(all, i18n.T("images"))
	}
	if len(m.ReasoningLevels) > 0 {
		all = append(all, i18n.T("reasoning"))
	}
	if len(m.Fallback) > 0 {
		all = append(all, i18n.T("falls back to %s", strings.Join(m.Fallback, ", ")))
	}
	return all
}

// modelSummary is a row that describes a model, with actions at its right.
func modelSummary(m *catalog.Model, actions ...kit.Object) kit.Object {
	name := kit.Row(8, kit.Strong(m.DisplayName))
	if _, known := m.Window(); !known {
		name.Add(kit.NewBadge(i18n.T("Window not detected"), kit.Warn))
	}
	text := kit.Column(1, name, kit.Small(joined(append([]string{m.Gateway}, abilities(m)...)...)).Wrap())
	return kit.Row(8, append([]kit.Object{kit.Inset(0, 4, 0, 0, kit.Avatar(m.Gateway, 36)), kit.Grow(text)}, actions...)...)
}

func (p *homePage) modelCard(m *catalog.Model) kit.Object {
	if m == nil {
		return kit.List(kit.Row(12, kit.Grow(kit.Note(i18n.T("No model is active."))), kit.Secondary(i18n.T("Choose…"), p.picker.pickActive)))
	}
	return kit.List(modelSummary(m,
		kit.Secondary(i18n.T("Edit"), func() { p.nav.open(p.nav.modelEditor(m, p.nav.home())) }),
		kit.Secondary(i18n.T("Change…"), p.picker.pickActive)))
}

// otherModelsCard shows where code goes other than to the active model. It is nil if it goes nowhere else.
func otherModelsCard(others []words.OtherModel) kit.Object {
	if len(others) == 0 {
		return nil
	}
	var rows []kit.Object
	for _, other := range others {
		gateway, _, _ := strings.Cut(other.Model, "/")
		rows = append(rows, kit.Row(12, kit.Avatar(gateway, 36), kit.Grow(kit.Lines(kit.Strong(other.Model), other.Detail()))))
	}
	return kit.Section(i18n.T("Recent threads on other models"), kit.List(rows...))
}
