package window

import (
	"context"

	"patchbay/app"
	"patchbay/app/editor"
	"patchbay/app/process"
	"patchbay/ui/i18n"
)

// actions are the one-click operations that several pages offer.
type actions struct {
	app     *app.App
	data    *snapshot
	work    *worker
	dialogs *dialogs
}

func (a *actions) use(target string) {
	a.work.saveAndReport(i18n.T("Switched to %s", target), func(ctx context.Context) (editor.Notes, error) { return a.app.Editor.Use(ctx, target) })
}

func (a *actions) set(toast, name, value string) {
	a.work.saveAndReport(toast, func(ctx context.Context) (editor.Notes, error) { return a.app.Editor.Set(ctx, name, value) })
}

func (a *actions) startProxy() {
	a.work.saveAndReport("", func(ctx context.Context) (editor.Notes, error) { return nil, process.Start(ctx, a.app.Home) })
}

func (a *actions) copyDiagnostics() {
	startJob(a.work.newJob(nil), "", func(ctx context.Context) (string, error) { return a.app.Diagnostics(ctx), nil },
		func(report string, _ error) { a.dialogs.copy(i18n.T("Diagnostics copied"), report) })
}

func (a *actions) quit() {
	quit := func() {
		a.work.saveAndReport("", func(ctx context.Context) (editor.Notes, error) {
			_, err := process.Quit(ctx, a.app.Home)
			return nil, err
		})
	}
	running := a.data.live.Status.Streams
	if running == 0 {
		quit()
		return
	}
	a.dialogs.confirm(i18n.T("Quit now?"),
		i18n.Count(running, "Codex has %s request in progress, which may be cut off.", "Codex has %s requests in progress, which may be cut off."),
		i18n.T("Quit anyway"), quit)
}
