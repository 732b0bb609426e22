package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"patchbay/app/activity"
	"patchbay/app/usage"
	"patchbay/proxy/record"
	"patchbay/ui/window/kit"
)

// activityPage lists the latest requests as they happen, the newest first.
type activityPage struct {
	*window
	table        *kit.Table[record.Record]
	capture      *kit.Slot
	problemsOnly bool
}

func (w *window) activity() page {
	p := &activityPage{window: w, capture: kit.NewSlot()}
	p.table = kit.NewTable(46, newRequestRow, w.showRequest)
	filter := kit.Segments(func(i int) {
		p.problemsOnly = i == 1
		p.table.Rewind()
		p.update()
	}, "All", "Problems")
	titles := requestColumns(kit.Small("Time"), kit.Small("Request"), kit.Small("Status"),
		kit.Small("First token").Right(), kit.Small("Tokens/s").Right(), kit.Small("Cached").Right())
	return page{
		section: activitySection,
		view: fixedPage(pageHead("Activity", filter, kit.Secondary("Copy diagnostics", w.copyDiagnostics).With(kit.Copy)),
			kit.Column(10, p.capture, kit.Grow(kit.Sheet(titles, p.table)),
				kit.Sized(0, 26, kit.Middle(kit.Small("Select a request to see its repairs, retries and errors."))))),
		update: p.update,
	}
}

func requestColumns(at, request, status, first, speed, cached kit.Object) kit.Object {
	return kit.Row(8, kit.Sized(54, 0, at), kit.Grow(request), kit.Sized(88, 0, status), kit.Sized(64, 0, first), kit.Sized(54, 0, speed), kit.Sized(46, 0, cached))
}

func newRequestRow() (kit.Object, func(record.Record)) {
	at, model, detail, status := kit.Small(""), kit.Body(""), kit.Small(""), kit.NewBadge("", kit.Muted)
	first, speed, cached := kit.Body("").Right(), kit.Body("").Right(), kit.Body("").Right()
	return requestColumns(at, kit.Column(0, model, detail), kit.Row(0, status), first, speed, cached), func(r record.Record) {
		at.Set(r.Start.Local().Format("15:04:05"))
		model.Set(cmp.Or(r.Model, r.Requested))
		detail.Set(joined(string(r.Kind), remarks(r), r.Gateway))
		status.Set(outcomeOf(r))
		first.Set(durationText(r.FirstToken))
		speed.Set(speedText(r))
		cached.Set(cachedText(r))
	}
}

// remarks names the kinds of thing that Patchbay did to a request.
func remarks(r record.Record) string {
	var kinds []string
	if r.FallbackFor != "" {
		kinds = append(kinds, "fallback")
	}
	for _, note := range r.Notes {
		if kind := string(note.Kind); note.Kind != record.Upstream && note.Kind != record.Route && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, ", ")
}

func outcomeOf(r record.Record) (string, kit.Tone) {
	switch r.State {
	case record.Running:
		return "Running", kit.AccentInk
	case record.Completed:
		return "Done", kit.Good
	case record.Incomplete:
		return "Cut short", kit.Warn
	case record.Cancelled:
		return "Cancelled", kit.Muted
	}
	return faultText(r.Fault), kit.Bad
}

func speedText(r record.Record) string {
	if speed, known := activity.Speed(r); known {
		return usage.FormatTokens(int64(speed + 0.5))
	}
	return absent
}

func cachedText(r record.Record) string {
	if share, known := activity.CacheShare(r); known {
		return fmt.Sprintf("%.0f%%", share*100)
	}
	return absent
}

func (p *activityPage) update() {
	requests := slices.Clone(p.live.Requests)
	slices.Reverse(requests)
	if p.problemsOnly {
		requests = slices.DeleteFunc(requests, func(r record.Record) bool {
			return r.State != record.Failed && r.State != record.Incomplete && remarks(r) == ""
		})
	}
	p.table.SetItems(requests, p.empty)
	until := p.live.Status.CaptureUntil
	p.capture.Draw(func() kit.Object {
		if until.IsZero() {
			return nil
		}
		return warningBanner("Capture is on: prompts and answers are saved until "+until.Local().Format("15:04")+".",
			kit.Link("Turn off", func() { p.act("Capture is off", p.setting("capture", "off")) }))
	}, until)
}

func (p *activityPage) empty() kit.Object {
	switch {
	case p.heard && !p.live.Status.Running:
		return kit.Empty(kit.Pulse, "The proxy is not running", "Requests appear here while it runs.", kit.Primary("Start", p.startProxy))
	case len(p.live.Requests) > 0:
		return kit.Empty(kit.Passed, "No problems", "No recent request has failed or needed a repair.")
	}
	return kit.Empty(kit.Pulse, "No requests yet", "Each request from Codex appears here as it happens. Your prompts are not stored.")
}

func (w *window) showRequest(r record.Record) {
	facts := kit.Column(6)
	add := func(name string, value kit.Object) {
		facts.Add(kit.TopRow(12, kit.Sized(96, 0, kit.Body(name).In(kit.Muted)), kit.Grow(value)))
	}
	say := func(name, value string) {
		if value != "" && value != absent {
			add(name, kit.Body(value).Wrap())
		}
	}
	add("Status", kit.Row(0, kit.NewBadge(outcomeOf(r))))
	say("Error", r.Error)
	say("Started", r.Start.Local().Format("Jan 2, 15:04:05"))
	say("Route", joined(r.Gateway, r.Wire, string(r.Kind)))
	say("Asked for", r.Requested)
	say("In place of", r.FallbackFor)
	say("First token", durationText(r.FirstToken))
	say("Duration", durationText(r.Duration))
	if u := r.Usage; u != nil {
		say("Tokens", humanize.Comma(u.Input)+" in"+partText(u.Cached, "cached", u.CacheUnknown)+
			", "+humanize.Comma(u.Output)+" out"+partText(u.Reasoning, "reasoning", u.ReasoningUnknown))
	}
	if len(r.Notes) > 0 {
		facts.Add(kit.Pad(6, 0, kit.Rule()))
	}
	for _, note := range r.Notes {
		say(sentence(strings.ReplaceAll(string(note.Kind), "_", " ")), note.Text)
	}
	w.inform(560, cmp.Or(r.Model, r.Requested, "Request"), facts)
}

func (w *window) copyDiagnostics() {
	start(w.newJob(nil), "", func(ctx context.Context) (string, error) { return w.app.Diagnostics(ctx), nil },
		func(report string, _ error) { w.copy("Diagnostics", report) })
}

func partText(tokens int64, what string, unknown bool) string {
	if unknown {
		return ""
	}
	return fmt.Sprintf(" (%s %s)", humanize.Comma(tokens), what)
}
