package window

import (
	"context"
	"fmt"

	"patchbay/app"
	"patchbay/app/doctor"
	"patchbay/ui/window/kit"
)

// checkup shows the doctor's findings, with a button for each that it can mend.
type checkup struct {
	*window
	view     kit.Object
	body     *kit.Slot
	checking *job
	examined string // what the findings depend on
}

func (w *window) newCheckup() *checkup {
	c := &checkup{window: w, body: kit.NewSlot()}
	again := kit.Link("Check again", c.run)
	c.checking = w.newJob(func(busy bool) { kit.SetVisible(again, !busy) })
	c.body.Set(kit.List(kit.Note("Patchbay checks the proxy, the keychain, your gateways and Codex.")))
	c.view = kit.Section("Checkup", c.body, c.checking.progress, again)
	return c
}

// update checks again after a change that the doctor would notice. The doctor
// refreshes the lists of models, so those must not count.
func (c *checkup) update() {
	if !c.heard {
		return
	}
	facts := fmt.Sprint(c.live.Status.Address, c.state.Settings.Listen, c.state.SettingsErr, c.codex, c.codexErr, c.state.Settings.ActiveGateway() == nil)
	for _, g := range c.state.Settings.Gateways {
		facts += fmt.Sprint(g.Name, g.URL, g.Protocol, g.Proxy, g.Credential)
	}
	if facts != c.examined {
		c.examined = facts
		c.run()
	}
}

func (c *checkup) run() {
	start(c.checking, "Checking", func(ctx context.Context) ([]doctor.Finding, error) {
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
	summary := count(len(passed), "other check") + " passed"
	if len(rows) == 0 {
		summary = "All " + count(len(passed), "check") + " passed"
	}
	details := kit.Link("Details", func() { c.inform(wideDialog, summary, kit.Column(12, passed...)) })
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
	row := kit.Row(12, kit.Grow(finding(icon, kit.Strong(f.Check), f.Summary, f.Fix)))
	if f.Apply != nil {
		row.Add(kit.Secondary("Fix", func() {
			c.save(func(ctx context.Context) (app.Notes, error) { return nil, f.Apply(ctx) }, func(err error) {
				if err != nil {
					c.showError(err)
				}
				c.run()
			})
		}))
	}
	return row
}

// finding is the outcome of a check, with the way to mend it if there is one.
func finding(icon, title kit.Object, detail, fix string) kit.Object {
	return kit.TopRow(12, kit.Pad(1, 0, icon), kit.Grow(kit.Column(1,
		title, kit.Body("").Wrap().Say(sentence(detail)), kit.Small("").Wrap().Say(sentence(fix)))))
}
