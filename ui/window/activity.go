package window

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"patchbay/app/activity"
	"patchbay/app/usage"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// activityPage lists the latest requests as they happen, the newest first.
type activityPage struct {
	data    *snapshot
	nav     navigation
	actions *actions

	table        *kit.Table[record.Record]
	capture      *kit.Slot
	problemsOnly bool
}

func (p *activityPage) build() page {
	var self page
	p.capture = kit.NewSlot()
	p.table = kit.NewTable(46, newRequestRow, func(r record.Record) { p.nav.open(p.nav.inspector(r, self)) })
	filter := kit.Segments(0, func(i int) {
		p.problemsOnly = i == 1
		p.table.Rewind()
		p.update()
	}, i18n.T("All"), i18n.T("Problems"))
	titles := requestColumns(kit.Small(i18n.T("Time")), kit.Small(i18n.T("Request")), kit.Small(i18n.T("Status")),
		kit.Small(i18n.T("First token")).Right(), kit.Small(i18n.T("Tokens/s")).Right(), kit.Small(i18n.T("Cached")).Right())
	self = page{
		section: activitySection,
		view: fixedPage(pageHead(i18n.T("Activity"), filter, kit.Secondary(i18n.T("Copy diagnostics"), p.actions.copyDiagnostics).With(kit.Copy)),
			kit.Column(10, p.capture, kit.Grow(kit.Sheet(titles, p.table)),
				kit.Sized(0, 26, kit.Middle(kit.Small(i18n.T("Select a request to see what was sent, and what came of it.")))))),
		update: p.update,
	}
	return self
}

func requestColumns(at, request, status, first, speed, cached kit.Object) kit.Object {
	return kit.Row(8, kit.Sized(54, 0, at), kit.Grow(request), kit.Sized(88, 0, status), kit.Sized(64, 0, first), kit.Sized(54, 0, speed), kit.Sized(46, 0, cached))
}

func newRequestRow() (kit.Object, func(record.Record)) {
	at, model, detail, status := kit.Small(""), kit.Body(""), kit.Small(""), kit.NewBadge("", kit.Muted)
	first, speed, cached := kit.Body("").Right(), kit.Body("").Right(), kit.Body("").Right()
	return requestColumns(at, kit.Column(0, model, detail), kit.Row(0, status), first, speed, cached), func(r record.Record) {
		at.Set(shortMomentText(r.Start))
		model.Set(cmp.Or(r.Model, r.Requested))
		detail.Set(joined(remarkOn(r), r.Gateway, words.Project(r.Project)))
		status.Set(outcomeOf(r))
		first.Set(durationText(r.FirstToken))
		speed.Set(speedText(activity.Speed(r)))
		cached.Set(shareText(activity.CacheShare(r)))
	}
}

// shortMomentText gives the time of day for today, and the date for an earlier day.
func shortMomentText(t time.Time) string {
	if t.Local().Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Local().Format("15:04:05")
	}
	return dayText(t)
}

// remarkOn names the most unusual thing about a request. An ordinary turn gets no remark.
func remarkOn(r record.Record) string {
	if trouble := troubleOf(r); trouble != "" {
		return trouble
	}
	if r.Kind == record.Turn {
		return ""
	}
	return roleText(r.Kind)
}

// troubleOf names what Patchbay had to do to get a request through, if anything.
func troubleOf(r record.Record) string {
	if r.FallbackFor != "" {
		return i18n.T("Fallback")
	}
	for _, note := range r.Notes {
		if !activity.Routine(note) && note.Kind != record.Upstream {
			return noteText(note.Kind)
		}
	}
	return ""
}

func speedText(perSecond float64, known bool) string {
	if !known {
		return absent
	}
	return usage.FormatTokens(int64(perSecond + 0.5))
}

func shareText(share float64, known bool) string {
	if !known {
		return absent
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

func (p *activityPage) update() {
	requests := slices.Clone(p.data.live.Requests)
	slices.Reverse(requests)
	if p.problemsOnly {
		requests = slices.DeleteFunc(requests, func(r record.Record) bool {
			return r.State != record.Failed && r.State != record.Incomplete && r.Waiting == nil && troubleOf(r) == ""
		})
	}
	p.table.SetItems(requests, p.empty)
	until := p.data.live.Status.CaptureUntil
	p.capture.Draw(func() kit.Object {
		if until.IsZero() {
			return nil
		}
		return warningBanner(i18n.T("Capture is on: prompts and answers are saved until %s.", until.Local().Format("15:04")),
			kit.NewLink(i18n.T("Turn off"), func() { p.actions.set(i18n.T("Capture is off"), "capture", "off") }))
	}, until)
}

func (p *activityPage) empty() kit.Object {
	switch {
	case len(p.data.live.Requests) > 0:
		return kit.Empty(kit.Passed, i18n.T("No problems"), i18n.T("No recent request has failed or needed a repair."))
	case p.data.heard && !p.data.live.Status.Running:
		return kit.Empty(kit.Pulse, i18n.T("The proxy is not running"), i18n.T("Requests appear here while it runs."), kit.Primary(i18n.T("Start"), p.actions.startProxy))
	}
	return kit.Empty(kit.Pulse, i18n.T("No requests yet"), i18n.T("Each request from Codex appears here as it happens. Your prompts are not stored."))
}
