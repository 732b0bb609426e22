package window

import (
	"strings"

	"github.com/dustin/go-humanize"

	"patchbay/proxy/catalog"
	"patchbay/ui/window/kit"
)

// homePage shows at a glance whether Codex can work, and with what.
type homePage struct {
	*window
	summary, model, codexCard *kit.Slot
	checkup                   *checkup
}

func (w *window) home() page {
	p := &homePage{window: w, summary: kit.NewSlot(), model: kit.NewSlot(), codexCard: kit.NewSlot(), checkup: w.newCheckup()}
	return page{
		section: homeSection,
		view: scrollingPage(pageHead("Home"),
			p.summary,
			kit.Section("Active model", p.model),
			kit.Section("Codex", p.codexCard),
			p.checkup.view),
		update: p.update,
	}
}

func (p *homePage) update() {
	if h, today := p.health(), p.live.Status.Today; p.heard {
		p.summary.Draw(func() kit.Object { return p.summaryCard(h) }, h.title, h.detail, today)
	} else {
		p.summary.Draw(func() kit.Object { return kit.Panel(kit.Sized(0, 140)) })
	}
	m := p.state.Catalog.Active()
	p.model.Draw(func() kit.Object { return p.modelCard(m) }, modelFacts(m))
	p.codexCard.Draw(p.codexSummary, p.codex, p.codexErr)
	p.checkup.update()
}

func (p *homePage) summaryCard(h health) kit.Object {
	row := kit.Row(14, kit.Emblem(h.glyph, h.tone, 44), kit.Grow(kit.Column(0, kit.Heading(h.title), kit.Note(h.detail))))
	if h.action != nil {
		row.Add(kit.Secondary(h.remedy, h.action))
	}
	today := p.live.Status.Today
	figure := func(name, value string) kit.Object {
		return kit.Grow(kit.Pad(10, 16, kit.Column(0, kit.Small(name), kit.Heading(value))))
	}
	return kit.Panel(kit.Column(0, kit.Pad(16, 16, row), kit.Rule(), kit.Panes(0,
		figure("Requests today", humanize.Comma(int64(today.Requests))), kit.Rule(),
		figure("Tokens today", today.Tokens), kit.Rule(),
		figure("Estimated cost", today.Cost))))
}

// modelFacts is what the card of a model shows.
func modelFacts(m *catalog.Model) []string {
	if m == nil {
		return nil
	}
	return append([]string{m.Slug, m.DisplayName}, abilities(m)...)
}

func abilities(m *catalog.Model) []string {
	all := []string{windowText(m) + " context"}
	if m.SeesImages() {
		all = append(all, "images")
	}
	if len(m.ReasoningLevels) > 0 {
		all = append(all, "reasoning")
	}
	if len(m.Fallback) > 0 {
		all = append(all, "falls back to "+strings.Join(m.Fallback, ", "))
	}
	return all
}

// modelSummary is a row that describes a model, with actions at its right.
func modelSummary(m *catalog.Model, actions ...kit.Object) kit.Object {
	name := kit.Row(8, kit.Strong(m.DisplayName))
	if _, known := m.Window(); !known {
		name.Add(kit.NewBadge("Window not detected", kit.Warn))
	}
	text := kit.Column(1, name, kit.Small(joined(append([]string{m.Gateway}, abilities(m)...)...)))
	return kit.Row(8, append([]kit.Object{kit.Inset(0, 4, 0, 0, kit.Avatar(m.Gateway, 36)), kit.Grow(text)}, actions...)...)
}

func (p *homePage) modelCard(m *catalog.Model) kit.Object {
	if m == nil {
		return kit.List(kit.Row(12, kit.Grow(kit.Note("No model is active.")), kit.Secondary("Choose…", p.pickActiveModel)))
	}
	return kit.List(modelSummary(m,
		kit.Secondary("Edit", func() { p.open(p.modelEditor(m, p.home())) }),
		kit.Secondary("Change…", p.pickActiveModel)))
}
