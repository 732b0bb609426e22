package window

import (
	"context"

	"patchbay/app"
	"patchbay/proxy"
	"patchbay/ui/window/kit"
)

// gatewayCheck is the dialog that tries what Codex will need from a gateway or a model.
type gatewayCheck struct {
	*window
	target  string
	results *kit.Slot
	outcome *kit.Slot
	running *job
	round   int // verdicts of an earlier round are ignored
}

// test spends tokens, so it waits for the user to start it.
func (w *window) test(target string) {
	c := &gatewayCheck{window: w, target: target, results: kit.NewSlot(), outcome: kit.NewSlot()}
	run := kit.Primary("Run test", c.run)
	c.running = w.newJob(func(busy bool) { run.SetEnabled(!busy) })
	var d *kit.Dialog
	d = kit.ShowDialog(w.canvas, 560, "Test "+target, kit.Column(14,
		kit.Note("Sends a few small requests to try what Codex needs: the key, streaming, tools, reasoning, images and structured output. This spends a few tokens."),
		c.outcome, c.results),
		c.running.progress, kit.Secondary("Close", func() { d.Close() }), run)
	d.OnEnter, d.OnClose = func() { run.Tapped(nil) }, c.running.stop
}

func (c *gatewayCheck) run() {
	c.round++
	round, rows, failed := c.round, kit.Column(10), 0
	c.results.Set(rows)
	c.outcome.Set(nil)
	report := func(v app.Verdict) {
		c.onUI(func() {
			if round != c.round || !c.running.busy() {
				return
			}
			if rows.Add(verdictRow(v)); v.Result == proxy.Fail {
				failed++
			}
		})
	}
	start(c.running, "Testing", func(ctx context.Context) (struct{}, error) {
		return struct{}{}, c.app.TestGateway(ctx, c.target, report)
	}, func(_ struct{}, err error) {
		switch {
		case failed > 0:
			c.outcome.Set(errorBanner(count(failed, "step") + " failed."))
		case err != nil:
			c.outcome.Set(errorBanner(err.Error()))
		default:
			c.outcome.Set(kit.Banner(kit.Passed, kit.Good, "Codex can work with this model."))
		}
	})
}

func verdictRow(v app.Verdict) kit.Object {
	icon, took := kit.NewIcon(kit.Passed, kit.Good), durationText(v.Took)
	switch v.Result {
	case proxy.Fail:
		icon.Set(kit.Failed, kit.Bad)
	case proxy.Skip:
		icon.Set(kit.Skipped, kit.Faint)
		took = "skipped"
	}
	return finding(icon, kit.Row(8, kit.Grow(kit.Strong(sentence(v.Name))), kit.Small(took)), v.Detail, v.Fix)
}
