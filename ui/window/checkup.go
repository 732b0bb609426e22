package window

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"patchbay/app"
	"patchbay/app/doctor"
	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// checkup shows the doctor's findings, with a button for each that it can mend.
type checkup struct {
	app     *app.App
	data    *snapshot
	work    *worker
	dialogs *dialogs

	body     *kit.Slot
	checking *job
	examined string // what the findings depend on
}

func (c *checkup) build() kit.Object {
	c.body = kit.NewSlot()
	again := kit.NewLink(i18n.T("Check again"), c.run)
	c.checking = c.work.newJob(func(busy bool) { kit.SetVisible(again, !busy) })
	c.body.Set(kit.List(kit.Note(i18n.T("Patchbay checks the proxy, the keychain, your gateways and Codex."))))
	return kit.Section(i18n.T("Checkup"), c.body, c.checking.progress, again)
}

// update checks again after a change that the doctor would notice. The doctor
// refreshes the lists of models, so those must not count.
func (c *checkup) update() {
	if !c.data.heard {
		return
	}
	facts := fmt.Sprint(c.data.live.Status.Address, c.data.state.Settings.Listen, c.data.state.SettingsErr, c.data.codex, c.data.codexErr, c.data.state.Settings.ActiveGateway() == nil)
	for _, g := range c.data.state.Settings.Gateways {
		facts += fmt.Sprint(g.Name, g.URL, g.Protocol, g.Proxy, g.Credential)
	}
	for _, problem := range c.data.live.Status.Problems {
		facts += fmt.Sprint(problem.Kind, problem.Gateway)
	}
	if facts != c.examined {
		c.examined = facts
		c.run()
	}
}

func (c *checkup) run() {
	startJob(c.checking, i18n.T("Checking"), func(ctx context.Context) ([]doctor.Finding, error) {
		return doctor.Run(ctx, c.app), nil
	}, func(findings []doctor.Finding, _ error) { c.draw(findings) })
}

func (c *checkup) draw(findings []doctor.Finding) {
	var rows, passed []kit.Object
	for _, finding := range findings {
		if finding.Level == doctor.OK {
			passed = append(passed, c.row(finding))
		} else {
			rows = append(rows, c.row(finding))
		}
	}
	summary := i18n.Count(len(passed), "%s other check passed", "%s other checks passed")
	if len(rows) == 0 {
		summary = i18n.Count(len(passed), "%s check passed", "All %s checks passed")
	}
	details := kit.NewLink(i18n.T("Details"), func() { c.dialogs.inform(wideDialog, summary, kit.Column(12, passed...)) })
	rows = append(rows, kit.Row(12, kit.NewIcon(kit.Passed, kit.Good), kit.Grow(kit.Body(summary)), details))
	c.body.Set(kit.List(rows...))
}

func (c *checkup) row(f doctor.Finding) kit.Object {
	icon := kit.NewIcon(kit.Passed, kit.Good)
	switch f.Level {
	case doctor.Warning:
		icon.Set(kit.Alert, kit.Warn)
	case doctor.Problem:
		icon.Set(kit.Failed, kit.Bad)
	}
	row := kit.Row(12, kit.Grow(findingView(icon, kit.Strong(checkName(f.Check)), f.Summary, cmp.Or(f.Fix, words.Advice(f.Remedy)))))
	if f.Apply != nil {
		row.Add(kit.Secondary(i18n.T("Fix"), func() {
			c.work.save(func(ctx context.Context) (editor.Notes, error) { return nil, f.Apply(ctx) }, func(err error) {
				if err != nil {
					c.dialogs.showError(err)
				}
				c.run()
			})
		}))
	}
	return row
}

func checkName(check string) string {
	if gateway, ok := strings.CutPrefix(check, "Gateway "); ok {
		return i18n.T("Gateway %s", gateway)
	}
	return i18n.Lookup(check)
}

// findingView shows the outcome of a check, with the way to mend it if there is one.
func findingView(icon, title kit.Object, detail, fix string) kit.Object {
	return kit.TopRow(12, kit.Pad(1, 0, icon), kit.Grow(kit.Column(1,
		title, kit.Body("").Wrap().Say(words.Sentence(detail)), kit.Small("").Wrap().Say(words.Sentence(fix)))))
}
