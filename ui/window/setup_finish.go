package window

import (
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// finishPage is the last step of the first run.
type finishPage struct {
	flow    *setupFlow
	data    *snapshot
	picker  *modelPicker
	codex   *codexCard
	tester  *gatewayTester
	actions *actions
}

func (p *finishPage) build(outcome string) page {
	model, codex, next := kit.NewSlot(), kit.NewSlot(), kit.NewSlot()
	body := kit.Column(sectionGap, kit.Banner(kit.Passed, kit.Good, outcome), kit.Section(i18n.T("Model"), model), kit.Section("Codex", codex))
	// The last row stays in view, because a note about Codex may take much of a small window.
	step := p.flow.step(2, i18n.T("Connect Codex"), i18n.T("One click, and you can undo it at any time."), nil,
		kit.Column(0, kit.Grow(kit.Scroll(p.flow.column(2, 12, body))), p.flow.column(10, 14, next)))
	step.update = func() {
		model.Draw(p.modelCard, modelFacts(p.data.state.Catalog.Active()))
		codex.Draw(p.codex.view, p.data.codex, p.data.codexErr)
		next.Draw(p.lastRow, p.data.codex.Ready())
	}
	step.enter = func() {
		if p.data.codex.Ready() {
			p.done()
		} else {
			p.codex.configure()
		}
	}
	return step
}

func (p *finishPage) done() { p.flow.nav.open(p.flow.nav.home()) }

func (p *finishPage) modelCard() kit.Object {
	m := p.data.state.Catalog.Active()
	if m == nil {
		return kit.List(kit.Note(i18n.T("The gateway has listed no model. You can add one under Models.")))
	}
	return kit.List(modelSummary(m, kit.Secondary(i18n.T("Test"), func() { p.tester.open(m.Slug) }), kit.Secondary(i18n.T("Change…"), p.picker.pickActive)),
		p.dailyUpdateRow())
}

// dailyUpdateRow offers the one request that Patchbay makes to a server that the user did not name.
func (p *finishPage) dailyUpdateRow() kit.Object {
	label := i18n.T("Keep windows and prices current")
	daily := kit.NewCheck(label, func(on bool) {
		value := "off"
		if on {
			value = "daily"
		}
		p.actions.set("", "model_data.update", value)
	})
	daily.Mark(p.data.state.Settings.ModelData.Daily())
	return kit.Row(12, kit.Grow(kit.Lines(kit.Body(label), i18n.T("Fetches public data from Catwalk once a day, and sends nothing about you."))), daily)
}

func (p *finishPage) lastRow() kit.Object {
	if p.data.codex.Ready() {
		return kit.Row(12, kit.Grow(kit.Note(i18n.T("That is all. Run codex in any project, and switch gateways from the tray."))), kit.Primary(i18n.T("Done"), p.done))
	}
	return kit.Row(0, kit.Grow(), kit.NewLink(i18n.T("Skip for now"), p.done))
}
