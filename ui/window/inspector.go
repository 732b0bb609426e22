package window

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"patchbay/app/activity"
	"patchbay/app/usage"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// inspectorPage shows one request: what was sent where, and what came of it.
type inspectorPage struct {
	data    *snapshot
	request record.Record
	back    func()

	body *kit.Slot
}

func (p *inspectorPage) build() page {
	p.body = kit.NewSlot()
	title := kit.Title(i18n.T("Request %d", p.request.ID))
	return page{
		section: activitySection,
		view:    scrollingPage(subpageHead(p.back, title, momentText(p.request.Start)), p.body),
		update:  p.update,
		escape:  p.back,
	}
}

// update follows a request that is still running.
func (p *inspectorPage) update() {
	for _, r := range p.data.live.Requests {
		if r.ID == p.request.ID && r.Start.Equal(p.request.Start) {
			p.request = r
		}
	}
	r := p.request
	p.body.Draw(func() kit.Object {
		sections := kit.Column(sectionGap, kit.Card(requestFacts(r)))
		if len(r.Attempts) > 0 {
			sections.Add(kit.Section(i18n.T("Attempts"), attemptList(r.Attempts)))
		}
		addNotes(sections, r.Notes)
		return sections
	}, r.State, r.Gateway, r.Model, r.FirstToken, len(r.Attempts), len(r.Notes), waitText(r))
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
		if isRoutine(note) {
			routine.say(noteText(note.Kind), words.Sentence(note.Text))
		} else {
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

// costText sums the attempts that used tokens. A plus marks a sum that leaves out one with no price.
func costText(attempts []record.Attempt) string {
	var dollars float64
	var priced, unpriced string
	for _, a := range attempts {
		if a.Cost != nil {
			dollars += *a.Cost
			priced = usage.FormatCost(dollars)
		} else if a.Usage != nil {
			unpriced = i18n.T("unknown")
		}
	}
	if priced != "" && unpriced != "" {
		return priced + "+"
	}
	return cmp.Or(priced, unpriced)
}
