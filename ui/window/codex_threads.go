package window

import (
	"context"
	"slices"
	"strings"

	"patchbay/app/codexserver"
	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// shownThreads keeps the dialog on the screen.
const shownThreads = 5

// threadsDialog lists the threads on other providers, and brings them to Patchbay.
type threadsDialog struct {
	editor  *editor.Editor
	work    *worker
	dialogs *dialogs

	body    *kit.Slot
	bring   *kit.Button
	running *job
}

// row is the line under Codex's card that opens the dialog.
func (d *threadsDialog) row() kit.Object {
	return kit.Row(8, kit.Inset(0, 4, 0, 0, kit.Emblem(kit.Copy, kit.Muted, 36)),
		kit.Grow(kit.Lines(kit.Strong(i18n.T("Earlier threads")), i18n.T("They stay with their old provider until you bring them."))),
		kit.Secondary(i18n.T("Bring threads…"), d.open))
}

func (d *threadsDialog) open() {
	d.body, d.bring = kit.NewSlot(), kit.Primary(i18n.T("Bring to Patchbay"), d.start)
	d.bring.Disable()
	d.running = d.work.newJob(nil)
	var shown *kit.Dialog
	shown = d.dialogs.screen.ShowDialog(560, i18n.T("Earlier threads"), kit.Column(14,
		kit.Note(i18n.T("Codex copies each thread to Patchbay once, with its title. Keep the originals, since a copy reads its history from there.")), d.body),
		d.running.progress, kit.Secondary(i18n.T("Close"), func() { shown.Close() }), d.bring)
	shown.OnEnter, shown.OnClose = func() { d.bring.Tapped(nil) }, d.running.stop
	startJob(d.running, i18n.T("Asking %s", "Codex"), d.editor.OtherThreads, d.list)
}

func (d *threadsDialog) list(threads []codexserver.Thread, err error) {
	threads = slices.DeleteFunc(threads, func(t codexserver.Thread) bool { return t.Copy != "" })
	switch {
	case err != nil:
		d.body.Set(errorBanner(words.Error(err)))
	case len(threads) == 0:
		d.body.Set(kit.Banner(kit.Passed, kit.Good, i18n.T("No thread is left to bring.")))
	default:
		var rows []kit.Object
		for _, t := range threads[:min(len(threads), shownThreads)] {
			rows = append(rows, kit.Row(12, kit.Grow(kit.Body(t.Title)), kit.Small(joined(t.Provider, t.Updated.Format("2006-01-02")))))
		}
		d.body.Set(kit.Section(i18n.Count(len(threads), "%s thread to bring", "%s threads to bring"), kit.List(rows...)))
		d.bring.Enable()
	}
}

// start can be used again after a cancel, and then does the rest.
func (d *threadsDialog) start() {
	if d.running.busy() {
		return
	}
	startJob(d.running, i18n.T("Asking %s", "Codex"), func(ctx context.Context) (editor.Bringing, error) {
		return d.editor.BringThreads(ctx, func(b editor.Bringing) {
			d.work.thread.run(func() {
				if ctx.Err() == nil {
					d.running.progress.Say(i18n.T("%d of %d threads", b.Done(), b.Total))
				}
			})
		})
	}, d.report)
}

func (d *threadsDialog) report(done editor.Bringing, err error) {
	if err != nil {
		d.body.Set(errorBanner(words.Error(err)))
		return
	}
	d.bring.Disable()
	outcome := kit.Column(10, kit.Banner(kit.Passed, kit.Good, i18n.Count(done.Brought, "Brought %s thread to Patchbay.", "Brought %s threads to Patchbay.")))
	if failed := done.Failures; len(failed) > 0 {
		outcome.Add(errorBanner(i18n.Count(len(failed), "%s thread stayed behind: %s", "%s threads stayed behind: %s", strings.Join(failed[:min(len(failed), 2)], " "))))
	}
	d.body.Set(outcome)
}
