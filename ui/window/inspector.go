package window

import (
	"fmt"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"patchbay/app/activity"
	"patchbay/app/capture"
	"patchbay/app/usage"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// inspectorPage shows one request: what was sent where, and what came of it.
type inspectorPage struct {
	captureFolder string
	data          *snapshot
	dialogs       *dialogs
	actions       *actions
	nav           navigation
	request       record.Record
	back          func()

	self          page
	body, buttons *kit.Slot
}

func (p *inspectorPage) build() page {
	p.body, p.buttons = kit.NewSlot(), kit.NewSlot()
	title := kit.Title(i18n.T("Request %d", p.request.ID))
	p.self = page{
		section: activitySection,
		view:    scrollingPage(subpageHead(p.back, title, momentText(p.request.Start), p.buttons), p.body),
		update:  p.update,
		escape:  p.back,
	}
	return p.self
}

// update follows a request that is still running.
func (p *inspectorPage) update() {
	for _, r := range p.data.live.Requests {
		if r.ID == p.request.ID && r.Start.Equal(p.request.Start) {
			p.request = r
		}
	}
	r := p.request
	p.body.Draw(p.sections, r.State, r.Gateway, r.Model, r.FirstToken, len(r.Attempts), len(r.Notes), waitText(r))
	p.buttons.Draw(p.bodyButtons, r.State, len(r.Attempts), p.data.live.Status.CaptureUntil.IsZero())
}

func (p *inspectorPage) sections() kit.Object {
	sections := kit.Column(sectionGap, kit.Card(requestFacts(p.request)))
	if len(p.request.Attempts) > 0 {
		sections.Add(kit.Section(i18n.T("Attempts"), attemptList(p.request.Attempts)))
	}
	addNotes(sections, p.request.Notes)
	return sections
}

// bodyButtons lead to the captured bodies, or else offer to capture the next request's.
func (p *inspectorPage) bodyButtons() kit.Object {
	bodies := capture.Of(p.captureFolder, p.request)
	switch {
	case len(bodies) > 0:
		show := kit.Primary(i18n.T("Show bodies"), func() { p.nav.open(p.nav.bodies(p.request, bodies, p.self)) })
		return kit.Row(8, curlButton(p.data, p.dialogs, p.request, bodies), show)
	case p.data.live.Status.CaptureUntil.IsZero():
		return kit.Secondary(i18n.T("Capture the next requests"), func() { p.actions.set("", "capture", "on") })
	}
	return kit.Small(i18n.T("This request ran before capture was on."))
}

func requestFacts(r record.Record) kit.Object {
	facts := newFactList()
	facts.add(i18n.T("Status"), kit.Row(0, kit.NewBadge(outcomeOf(r))))
	facts.say(i18n.T("Waiting"), waitText(r))
	facts.say(i18n.T("Error"), words.Sentence(r.Error))
	facts.say(i18n.T("Model"), activity.Model(r))
	facts.say(i18n.T("Asked for"), r.Requested)
	facts.say(i18n.T("In place of"), r.FallbackFor)
	facts.say(i18n.T("Project"), shortPath(r.Project))
	facts.say(i18n.T("Thread"), r.Thread)
	facts.say(i18n.T("Role"), roleText(r.Kind))
	facts.say(i18n.T("Timing"), timingText(r.FirstToken, r.Duration))
	facts.say(i18n.T("Tokens"), tokensText(r.Usage))
	facts.say(i18n.T("Cost"), costText(r.Attempts))
	facts.say(i18n.T("Cache miss"), cacheMissText(r.CacheMiss))
	return facts.view
}

func attemptList(attempts []record.Attempt) kit.Object {
	var rows []kit.Object
	for i, a := range attempts {
		facts := newFactList()
		facts.say(i18n.T("URL"), a.URL)
		facts.say(i18n.T("HTTP status"), httpStatusText(a.Status))
		facts.say(i18n.T("Request id"), a.RequestID)
		facts.say(i18n.T("Timing"), joined(a.Start.Local().Format("15:04:05"), timingText(a.FirstToken, a.Duration)))
		facts.say(i18n.T("Tokens"), tokensText(a.Usage))
		facts.say(i18n.T("Cost"), costText(attempts[i:i+1]))
		facts.say(i18n.T("Error"), words.Sentence(a.Error))
		title := kit.Strong(fmt.Sprintf("%d. %s/%s", i+1, a.Gateway, a.Model))
		rows = append(rows, kit.Column(8, kit.Row(8, title, kit.NewBadge(stateText(a.State, a.Fault))), facts.view))
	}
	return kit.List(rows...)
}

// addNotes lists repairs and retries. Routine notes are folded away, because they are not faults.
func addNotes(sections *fyne.Container, notes []record.Note) {
	notable, routine := newFactList(), newFactList()
	for _, note := range notes {
		if activity.Routine(note) {
			routine.say(noteText(note.Kind), words.Sentence(note.Text))
		} else if note.Kind != record.Upstream { // Each attempt shows the gateway's error already.
			notable.say(noteText(note.Kind), words.Sentence(note.Text))
		}
	}
	if len(notable.view.Objects) > 0 {
		sections.Add(kit.Section(i18n.T("Repairs and retries"), kit.Card(notable.view)))
	}
	if len(routine.view.Objects) > 0 {
		sections.Add(kit.NewDisclosure(i18n.T("Routine notes"), func() kit.Object { return kit.Card(routine.view) }))
	}
}

func httpStatusText(status int) string {
	if status == 0 {
		return i18n.T("No reply")
	}
	return fmt.Sprint(status)
}

func tokensText(u *record.Usage) string {
	if u == nil {
		return ""
	}
	input, output := i18n.T("%s in", humanize.Comma(u.Input)), i18n.T("%s out", humanize.Comma(u.Output))
	if !u.CacheUnknown {
		input = i18n.T("%s in (%s cached)", humanize.Comma(u.Input), humanize.Comma(u.Cached))
	}
	if !u.ReasoningUnknown {
		output = i18n.T("%s out (%s reasoning)", humanize.Comma(u.Output), humanize.Comma(u.Reasoning))
	}
	if u.Estimated {
		return joined(input, output, i18n.T("estimated"))
	}
	return joined(input, output)
}

// costText has the marks of the Usage page, and is empty if no tokens were used.
func costText(attempts []record.Attempt) string {
	totals := usage.Sum(record.Record{Attempts: attempts})
	if totals.Metered == 0 {
		return ""
	}
	return i18n.Lookup(totals.CostText())
}
