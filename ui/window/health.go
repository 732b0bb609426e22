package window

import (
	"patchbay/app/health"
	"patchbay/app/remedy"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// healthSummary is the one thing that the user most needs to know.
type healthSummary struct {
	glyph kit.Glyph
	tone  kit.Tone
	// The label is short enough for the sidebar. Home shows the title, if there is one.
	label, title, detail string
	nextStep             string // labels action
	action               func()
}

// healthReport words the proxy's condition for the sidebar and for Home, with the likely next step.
type healthReport struct {
	data    *snapshot
	nav     navigation
	actions *actions
	picker  *modelPicker
	codex   *codexCard
}

func (r *healthReport) current() healthSummary {
	status := r.data.live.Status
	switch status.Condition {
	case health.Blocked, health.Attention:
		return r.ofProblem(status.Problems[0])
	case health.Waiting:
		return healthSummary{
			glyph: kit.Waiting, tone: kit.Warn, label: i18n.T("Waiting"), detail: words.Wait(status.Waiting[0]),
			nextStep: i18n.T("Switch…"), action: r.picker.pickActive,
		}
	case health.UsingFallback:
		return healthSummary{
			glyph: kit.Alert, tone: kit.Warn, label: i18n.T("Using a fallback"),
			detail: i18n.T("%s is answering in place of %s.", status.Fallback.Serving, status.Fallback.For),
		}
	case health.Stopped:
		return healthSummary{
			glyph: kit.Skipped, tone: kit.Muted, label: i18n.T("Stopped"), detail: i18n.T("The proxy is not running. A configured Codex starts it when it needs it."),
			nextStep: i18n.T("Start"), action: r.actions.startProxy,
		}
	case health.Working:
		return healthSummary{glyph: kit.Pulse, tone: kit.Accent, label: i18n.T("Working"), detail: i18n.Count(status.Streams, "%s request in progress.", "%s requests in progress.")}
	case health.CodexNotConfigured:
		return healthSummary{glyph: kit.Info, tone: kit.Accent, label: i18n.T("Almost ready"), detail: i18n.T("The proxy is running, but Codex does not use it yet.")}
	}
	return healthSummary{glyph: kit.Passed, tone: kit.Good, label: i18n.T("Ready"), detail: i18n.T("Run codex in any project. A switch here or in the tray reaches open threads too.")}
}

func (r *healthReport) ofProblem(problem health.Problem) healthSummary {
	h := healthSummary{
		glyph: kit.Alert, tone: kit.Warn, label: i18n.T("Needs attention"),
		title: words.Headline(problem), detail: words.WithAdvice(problem.Text, problem.Remedy),
		nextStep: words.NextStep(problem.Remedy), action: r.actionFor(problem.Remedy),
	}
	if problem.Blocking {
		h.tone = kit.Bad
	}
	if problem.Kind == health.OutageProblem {
		h.label = i18n.T("Gateway unreachable")
	} else if problem.Gateway == "" { // A gateway's name may be too long for the sidebar.
		h.label = h.title
	}
	return h
}

// takeNextStep begins the remedy of the worst problem, if Patchbay can.
func (r *healthReport) takeNextStep() {
	problems := r.data.live.Status.Problems
	if len(problems) == 0 {
		return
	}
	if action := r.actionFor(problems[0].Remedy); action != nil {
		action()
	}
}

// actionForBudget opens the page that has the budget's field.
func (r *healthReport) actionForBudget(step remedy.Remedy) func() {
	switch {
	case step.Gateway != "":
		return r.actionFor(remedy.Remedy{Action: remedy.CheckGateway, Gateway: step.Gateway})
	case step.Subject != "":
		return func() { r.nav.open(r.nav.projects()) }
	}
	return func() { r.nav.open(r.nav.settings()) }
}

// actionFor returns what words.NextStep promises, or nil.
func (r *healthReport) actionFor(step remedy.Remedy) func() {
	opening := func(build func() page) func() { return func() { r.nav.open(build()) } }
	switch step.Action {
	case remedy.AddGateway:
		return opening(func() page { return r.nav.setup(false) })
	case remedy.ChooseGateway:
		return opening(r.nav.gateways)
	case remedy.SwitchGateway, remedy.Wait:
		return r.picker.pickActive
	case remedy.CheckGateway, remedy.SetKey, remedy.RunKeyCommand, remedy.SetCertificates, remedy.SetSecretHeader:
		return opening(func() page {
			if g := r.data.state.Settings.Find(step.Gateway); g != nil {
				return r.nav.gatewayEditor(g)
			}
			return r.nav.gateways()
		})
	case remedy.ChooseProjectModel:
		return opening(r.nav.projects)
	case remedy.RaiseBudget:
		return r.actionForBudget(step)
	case remedy.AddModel:
		return opening(r.nav.models)
	case remedy.ChangeAddress:
		return opening(r.nav.settings)
	case remedy.ConfigureCodex:
		return r.codex.configure
	}
	return nil
}
