package tray

import (
	"cmp"
	"fmt"
	"slices"

	"patchbay/app"
	"patchbay/app/codexconfig"
	"patchbay/proxy/catalog"
)

// longestModelMenu keeps the submenu on the screen; the window has the rest.
const longestModelMenu = 25

// facts is everything that the tray shows.
type facts struct {
	state   *app.State
	status  app.Status
	codex   codexconfig.Status
	login   bool
	leaving bool
}

// icon is a name in package assets.
type icon string

const (
	ready     icon = "ready"
	working   icon = "working"
	attention icon = "attention"
)

type view struct {
	icon    icon
	tooltip string
	items   []item
}

func (t *tray) view(f facts) view {
	v := view{icon: ready, tooltip: "Patchbay: " + shorten(statusLine(f), 100)}
	switch {
	case len(f.status.Problems) > 0:
		v.icon, v.tooltip = attention, "Patchbay: "+headline(f.status.Problems[0])
	case f.status.Active == "":
		v.icon = attention
	case f.status.Streams > 0:
		v.icon = working
	}
	separator := []item{{}}
	v.items = slices.Concat(t.statusItems(f), separator, t.gatewayItems(f), separator, t.codexItems(f), separator, t.appItems(f))
	return v
}

func statusLine(f facts) string {
	g := f.state.Settings.ActiveGateway()
	switch m := f.state.Catalog.Active(); {
	case len(f.state.Settings.Gateways) == 0:
		return "No gateway yet"
	case g == nil:
		return "No gateway chosen"
	case m == nil:
		return "No model chosen on " + g.Name
	case f.status.Streams > 0:
		return "Working: " + m.Slug
	default:
		return "Using " + m.Slug
	}
}

func (t *tray) statusItems(f facts) []item {
	problem := item{key: "problem", hidden: true, click: t.openWindow}
	if len(f.status.Problems) > 0 {
		problem.label, problem.hidden = "⚠ "+headline(f.status.Problems[0])+"…", false
	}
	fallback := item{key: "fallback", disabled: true, hidden: true}
	if serving := f.status.Fallback; serving != nil {
		fallback.label, fallback.hidden = "Fallback serving: "+serving.Serving, false
	}
	today := item{key: "today", label: "Today: no requests", disabled: true}
	if used := f.status.Today; used.Requests > 0 {
		today.label = fmt.Sprintf("Today: %s tokens, cost %s", used.Tokens, used.Cost)
	}
	return []item{{key: "status", label: statusLine(f), disabled: true}, fallback, today, problem}
}

func (t *tray) gatewayItems(f facts) (items []item) {
	active := f.state.Settings.ActiveGateway()
	if len(f.state.Settings.Gateways) == 0 {
		return []item{{key: "add", label: "Add a gateway…", click: t.openWindow}}
	}
	for _, g := range f.state.Settings.Gateways {
		items = append(items, item{key: "gateway " + g.Name, label: g.Name, check: true, checked: g == active, click: func() { t.use(g.Name) }})
	}
	if active == nil {
		return items
	}
	return append(items, item{key: "model", label: "Model", children: t.modelItems(f.state.ModelsOf(active.Name), f.state.Catalog.Active())})
}

func (t *tray) modelItems(models []*catalog.Model, active *catalog.Model) (items []item) {
	for _, m := range models {
		if m == active || m.Visible() && len(items) < longestModelMenu {
			items = append(items, item{key: m.Slug, label: m.ID, check: true, checked: m == active, click: func() { t.use(m.Slug) }})
		}
	}
	return append(items, item{key: "more", label: "More models…", click: t.openModels})
}

func (t *tray) codexItems(f facts) []item {
	configure := item{key: "configure", label: "Configure Codex", check: true, click: t.configureCodex}
	if f.codex.Ready() {
		configure.label, configure.checked, configure.disabled = "Configure Codex (done)", true, true
	}
	return []item{
		configure,
		{key: "unpin", label: "Unpin Codex from " + f.codex.Pinned, hidden: f.codex.Pinned == "" || f.status.Active == "", click: func() { t.use(f.status.Active) }},
		{key: "restore", label: "Switch Codex back to " + cmp.Or(f.codex.Previous, "its own provider"), hidden: !f.codex.Configured, click: t.restoreCodex},
	}
}

func (t *tray) appItems(f facts) []item {
	running := fmt.Sprint(f.status.Streams, " requests are running")
	if f.status.Streams == 1 {
		running = "1 request is running"
	}
	later := item{key: "later", label: "Quit when finished", check: true, checked: f.leaving, click: t.leave}
	if f.leaving {
		later.click = t.stay
	}
	return []item{
		{key: "open", label: "Open Patchbay", click: t.openWindow},
		{key: "login", label: "Start at login", check: true, checked: f.login, click: func() { t.setLogin(!f.login) }},
		{key: "quit", label: "Quit", hidden: f.status.Streams > 0, click: t.leave},
		{key: "ask", label: "Quit…", hidden: f.status.Streams == 0, children: []item{
			{key: "running", label: running, disabled: true},
			later,
			{key: "now", label: "Quit anyway", click: t.quit},
		}},
	}
}
