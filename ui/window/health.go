package window

import (
	"context"

	"patchbay/app"
	"patchbay/proxy/record"
	"patchbay/ui/window/kit"
)

// health is the one thing that the user most needs to know.
type health struct {
	glyph         kit.Glyph
	tone          kit.Tone
	title, detail string
	remedy        string // labels action
	action        func()
}

func (w *window) health() health {
	status, active := w.live.Status, w.state.Settings.ActiveGateway()
	h := health{glyph: kit.Alert, tone: kit.Warn}
	switch {
	case len(w.state.Settings.Gateways) == 0:
		h.title, h.detail = "No gateway yet", "Add the service whose models you want to use in Codex."
		h.remedy, h.action = "Add gateway", func() { w.open(w.setup(false)) }
	case active == nil:
		h.title, h.detail = "No gateway chosen", "Codex's requests go nowhere until you choose one."
		h.remedy, h.action = "Open Gateways", func() { w.open(w.gateways()) }
	case len(status.Problems) > 0:
		h = w.problemHealth(status.Problems[0])
	case !status.Running:
		h.glyph, h.tone, h.title, h.detail = kit.Skipped, kit.Muted, "Stopped", "The proxy is not running. A configured Codex starts it when it needs it."
		h.remedy, h.action = "Start", w.startProxy
	case status.Fallback != nil:
		h.title, h.detail = "Using a fallback", status.Fallback.Serving+" is answering in place of "+status.Fallback.For+"."
	case status.Streams > 0:
		h = health{glyph: kit.Pulse, tone: kit.AccentInk, title: "Working", detail: count(status.Streams, "request") + " in progress."}
	case w.state.Health(active.Name, status.Summary).Fault == record.Outage:
		h.title, h.detail = "Gateway unreachable", sentence(w.state.Health(active.Name, status.Summary).Error)
		h.remedy, h.action = "Edit gateway", func() { w.open(w.gatewayEditor(active)) }
	case w.state.Catalog.Active() == nil:
		h.title, h.detail = "No model yet", active.Name+" has not listed a model. Refresh its list, or add one by hand."
		h.remedy, h.action = "Open Models", func() { w.open(w.models()) }
	case !w.codex.Ready():
		h.glyph, h.tone, h.title, h.detail = kit.Info, kit.AccentInk, "Almost ready", "The proxy is running, but Codex does not use it yet."
	default:
		h = health{glyph: kit.Passed, tone: kit.Good, title: "Ready", detail: "Run codex in any project. A switch here or in the tray reaches open threads too."}
	}
	return h
}

func (w *window) problemHealth(problem app.Problem) health {
	h := health{glyph: kit.Alert, tone: kit.Bad, title: "Needs attention", detail: sentence(problem.Text)}
	if g := w.state.Settings.Find(problem.Gateway); g != nil {
		h.remedy, h.action = "Edit gateway", func() { w.open(w.gatewayEditor(g)) }
	} else if problem.Kind == app.ListenProblem {
		h.remedy, h.action = "Change address", func() { w.open(w.settings()) }
	}
	return h
}

func (w *window) startProxy() {
	w.act("", func(ctx context.Context) (app.Notes, error) { return nil, w.app.StartProxy(ctx) })
}

func (w *window) use(target string) {
	w.act("Switched to "+target, func(ctx context.Context) (app.Notes, error) { return w.app.Use(ctx, target) })
}
