package window

import "patchbay/ui/window/kit"

// finish is the last step of the first run.
func (f *setupFlow) finish(checked string) page {
	model, codex, next := kit.NewSlot(), kit.NewSlot(), kit.NewSlot()
	done := func() { f.open(f.home()) }
	p := f.step(2, "Connect Codex", "One click, and you can undo it at any time.", nil, kit.Scroll(f.column(2, pageMargin, kit.Column(sectionGap,
		kit.Banner(kit.Passed, kit.Good, checked), kit.Section("Model", model), kit.Section("Codex", codex), next))))
	p.update = func() {
		m := f.state.Catalog.Active()
		model.Draw(func() kit.Object {
			if m == nil {
				return kit.List(kit.Note("The gateway has listed no model. You can add one under Models."))
			}
			return kit.List(modelSummary(m, kit.Secondary("Test", func() { f.test(m.Slug) }),
				kit.Secondary("Change…", f.pickActiveModel)))
		}, modelFacts(m))
		codex.Draw(f.codexSummary, f.codex, f.codexErr)
		next.Draw(func() kit.Object {
			if f.codex.Ready() {
				return kit.Row(12, kit.Grow(kit.Note("That is all. Run codex in any project, and switch gateways from the tray.")), kit.Primary("Done", done))
			}
			return kit.Row(0, kit.Grow(), kit.Link("Skip for now", done))
		}, f.codex.Ready())
	}
	p.enter = func() {
		if f.codex.Ready() {
			done()
		} else {
			f.configureCodex()
		}
	}
	return p
}
