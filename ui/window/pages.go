package window

import (
	"patchbay/app/capture"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// The ids of the sidebar's sections.
const (
	homeSection     = "home"
	gatewaysSection = "gateways"
	modelsSection   = "models"
	projectsSection = "projects"
	activitySection = "activity"
	usageSection    = "usage"
	settingsSection = "settings"
	aboutSection    = "about"
)

// section is an entry of the sidebar.
type section struct {
	id, label string
	glyph     kit.Glyph
	build     func() page
}

// sections lists the sidebar's entries. Settings and those after it stand at the foot.
func (w *window) sections() []section {
	return []section{
		{homeSection, i18n.T("Home"), kit.Home, w.home},
		{gatewaysSection, i18n.T("Gateways"), kit.Plug, w.gateways},
		{modelsSection, i18n.T("Models"), kit.Cube, w.models},
		{projectsSection, i18n.T("Projects"), kit.Folder, w.projects},
		{activitySection, i18n.T("Activity"), kit.Pulse, w.activity},
		{usageSection, i18n.T("Usage"), kit.Bars, w.usage},
		{settingsSection, i18n.T("Settings"), kit.Sliders, w.settings},
		{aboutSection, i18n.T("About"), kit.Info, w.about},
	}
}

// navigation is how a page leads to another.
type navigation interface {
	open(page)
	show(page)
	home() page
	gateways() page
	gatewayEditor(*settings.Gateway) page
	setup(firstRun bool) page
	models() page
	modelEditor(m *catalog.Model, parent page) page
	projects() page
	activity() page
	inspector(r record.Record, parent page) page
	bodies(r record.Record, bodies []capture.Body, parent page) page
	settings() page
}

func (w *window) home() page {
	checks := &checkup{app: w.app, data: w.data, work: w.work, dialogs: w.dialogs}
	return (&homePage{data: w.data, nav: w, health: w.healthReport(), picker: w.modelPicker(), codex: w.codexCard(), checkup: checks}).build()
}

func (w *window) gateways() page {
	return (&gatewaysPage{editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, nav: w, actions: w.actions, tester: w.gatewayTester()}).build()
}

func (w *window) gatewayEditor(g *settings.Gateway) page {
	return (&gatewayEditor{editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, nav: w, lessons: w.lessonList(), key: w.storedKeyCheck()}).build(*g)
}

func (w *window) setup(firstRun bool) page {
	flow := &setupFlow{nav: w, firstRun: firstRun, toast: w.dialogs.toast}
	flow.importFrom = func(source string) page {
		return (&importPage{flow: flow, editor: w.app.Editor, work: w.work, dialogs: w.dialogs}).build(source)
	}
	finish := &finishPage{flow: flow, data: w.data, picker: w.modelPicker(), codex: w.codexCard(), tester: w.gatewayTester(), actions: w.actions}
	flow.finish = finish.build
	flow.connect = func(g settings.Gateway) page {
		return (&connectPage{flow: flow, editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs}).build(g)
	}
	flow.start = (&choosePage{flow: flow, data: w.data, probe: w.work.newJob(nil), nearby: w.nearby}).build()
	// With no gateway yet this reads a few small files, and never the keychain.
	if firstRun && hasOwnOffers(w.work.thread.ctx, w.app.Editor) {
		return flow.importFrom("")
	}
	return flow.start
}

func (w *window) models() page {
	return (&modelsPage{editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, nav: w}).build()
}

func (w *window) modelEditor(m *catalog.Model, parent page) page {
	return (&modelEditor{
		editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, actions: w.actions,
		picker: w.modelPicker(), tester: w.gatewayTester(), lessons: w.lessonList(), back: func() { w.open(parent) },
	}).build(m)
}

func (w *window) projects() page {
	edit := func(p settings.Project, isNew bool) {
		w.open((&projectEditor{editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, picker: w.modelPicker(), nav: w}).build(p, isNew))
	}
	return (&projectsPage{editor: w.app.Editor, store: w.app.Store, data: w.data, work: w.work, dialogs: w.dialogs, reading: w.work.newJob(nil), edit: edit}).build()
}

func (w *window) activity() page {
	return (&activityPage{data: w.data, nav: w, actions: w.actions}).build()
}

func (w *window) inspector(r record.Record, parent page) page {
	return (&inspectorPage{
		captureFolder: w.app.Home.CaptureFolder(), data: w.data, dialogs: w.dialogs, actions: w.actions, nav: w, request: r, back: func() { w.open(parent) },
	}).build()
}

func (w *window) bodies(r record.Record, bodies []capture.Body, parent page) page {
	return (&bodiesPage{data: w.data, dialogs: w.dialogs, reading: w.work.newJob(nil), request: r, bodies: bodies, back: func() { w.open(parent) }}).build()
}

func (w *window) usage() page {
	return (&usagePage{folder: w.app.Home.UsageFolder(), data: w.data, dialogs: w.dialogs, reading: w.work.newJob(nil)}).build()
}

func (w *window) settings() page {
	return (&settingsPage{
		editor: w.app.Editor, data: w.data, work: w.work, dialogs: w.dialogs, actions: w.actions,
		picker: w.modelPicker(), codex: w.codexCard(), searchKey: w.storedKeyCheck(),
	}).build()
}

func (w *window) about() page {
	return aboutPage(string(w.app.Home), w.app.Home.LogFile(), w.dialogs.browse)
}

// The parts below are shared by several pages.

func (w *window) healthReport() *healthReport {
	return &healthReport{data: w.data, nav: w, actions: w.actions, picker: w.modelPicker(), codex: w.codexCard()}
}

func (w *window) codexCard() *codexCard {
	return &codexCard{app: w.app, data: w.data, work: w.work, dialogs: w.dialogs}
}

func (w *window) modelPicker() *modelPicker {
	return &modelPicker{data: w.data, dialogs: w.dialogs, use: w.actions.use}
}

func (w *window) gatewayTester() *gatewayTester {
	return &gatewayTester{editor: w.app.Editor, work: w.work, dialogs: w.dialogs}
}

func (w *window) storedKeyCheck() *storedKeyCheck {
	return &storedKeyCheck{vault: w.app.Store.Vault, asking: w.work.newJob(nil)}
}

func (w *window) lessonList() *lessonList {
	return &lessonList{store: w.app.Store, data: w.data, work: w.work, view: kit.NewSlot()}
}
