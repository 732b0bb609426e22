package window

import (
	"context"

	"patchbay/app/editor"
	"patchbay/proxy"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// gatewayTester opens the dialog that tries what Codex will need from a gateway or a model.
type gatewayTester struct {
	editor  *editor.Editor
	work    *worker
	dialogs *dialogs
}

// gatewayCheck is one open dialog of a gatewayTester.
type gatewayCheck struct {
	editor  *editor.Editor
	thread  uiThread
	target  string
	results *kit.Slot
	outcome *kit.Slot
	running *job
	round   int // verdicts of an earlier round are ignored
}

// open waits for the user to start the test, because it spends tokens.
func (t *gatewayTester) open(target string) {
	c := &gatewayCheck{editor: t.editor, thread: t.work.thread, target: target, results: kit.NewSlot(), outcome: kit.NewSlot()}
	run := kit.Primary(i18n.T("Run test"), c.run)
	c.running = t.work.newJob(func(busy bool) { run.SetEnabled(!busy) })
	var d *kit.Dialog
	d = t.dialogs.screen.ShowDialog(560, i18n.T("Test %s", target), kit.Column(14,
		kit.Note(i18n.T("Sends a few small requests to try what Codex needs: the key, streaming, tools, reasoning, the cache, images and structured output. This spends about 10,000 tokens.")),
		c.outcome, c.results),
		c.running.progress, kit.Secondary(i18n.T("Close"), func() { d.Close() }), run)
	d.OnEnter, d.OnClose = func() { run.Tapped(nil) }, c.running.stop
}

func (c *gatewayCheck) run() {
	c.round++
	round, rows, failed := c.round, kit.Column(10), 0
	c.results.Set(rows)
	c.outcome.Set(nil)
	report := func(v editor.Verdict) {
		c.thread.run(func() {
			if round != c.round || !c.running.busy() {
				return
			}
			rows.Add(verdictRow(v))
			if v.Result == proxy.Fail {
				failed++
			}
		})
	}
	startJob(c.running, i18n.T("Testing"), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, c.editor.TestGateway(ctx, c.target, report)
	}, func(_ struct{}, err error) {
		switch {
		case failed > 0:
			c.outcome.Set(errorBanner(i18n.Count(failed, "%s step failed.", "%s steps failed.")))
		case err != nil:
			c.outcome.Set(errorBanner(words.Error(err)))
		default:
			c.outcome.Set(kit.Banner(kit.Passed, kit.Good, i18n.T("Codex can work with this model.")))
		}
	})
}

func verdictRow(v editor.Verdict) kit.Object {
	icon, took := kit.NewIcon(kit.Passed, kit.Good), durationText(v.Took)
	switch v.Result {
	case proxy.Fail:
		icon.Set(kit.Failed, kit.Bad)
	case proxy.Warn:
		icon.Set(kit.Alert, kit.Warn)
	case proxy.Skip:
		icon.Set(kit.Skipped, kit.Faint)
		took = i18n.T("skipped")
	}
	return findingView(icon, kit.Row(8, kit.Grow(kit.Strong(words.Sentence(v.Name))), kit.Small(took)), v.Detail, v.Fix)
}
