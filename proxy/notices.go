package proxy

import (
	"cmp"
	"fmt"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/record"
)

// showWait tells the person at Codex, the tray and the window what the request is waiting for.
func (l *loop) showWait(wait *record.Wait) {
	x := l.exchange
	if shown := x.journal.Record.Waiting; shown != nil && *shown == *wait {
		return
	}
	x.journal.Record.Waiting = wait
	x.journal.Note(record.Retry, "waited for %s, which %s", wait.Gateway, faultInBrief(wait.Fault))
	x.journal.Publish()
	pause := max(time.Until(wait.Until).Round(time.Second), time.Second)
	x.notify(fmt.Sprintf("Waiting for %s, which %s; next try in %s", wait.Gateway, faultInBrief(wait.Fault), pause))
}

func faultInBrief(fault record.Fault) string {
	if fault == record.RateLimit {
		return "is rate limited"
	}
	return "is down"
}

// showTarget says which model is about to be asked.
func (l *loop) showTarget() {
	x, model := l.exchange, l.target.Model
	r := &x.journal.Record
	hasNotice := r.Waiting != nil || r.FallbackFor != ""
	r.Gateway, r.Model, r.Wire = model.Gateway, conv.Clip(model.ID, conv.LongestName), string(l.target.WireName)
	r.Waiting, r.FallbackFor = nil, ""
	if primary := l.plan.Primary; model.Slug != primary.Slug {
		r.FallbackFor = primary.Slug
		x.journal.Note(record.Route, "tried the fallback %s", model.Slug)
		l.announce(fmt.Sprintf("Using the fallback %s, as %s is %s", model.Slug, primary.Slug, l.whyNotPrimary()))
	} else if l.footerIsOutOfDate() || hasNotice {
		l.announce("Asking " + model.Slug)
	}
	x.journal.Publish()
}

func (l *loop) whyNotPrimary() string {
	if l.plan.OverBudget != nil {
		return "over its budget"
	}
	return "unavailable"
}

// footerIsOutOfDate reports, at the start of a turn, that Codex's footer probably names
// another model than the target. Codex reads the name when it starts, and keeps it after a switch.
func (l *loop) footerIsOutOfDate() bool {
	x, items := l.exchange, l.request.Items
	active := x.config.Catalog.Active()
	if x.caller.Role != record.Turn || l.request.Model != catalog.ActiveSlug || active == nil {
		return false
	}
	var named string
	x.server.memory.threads.Update(x.caller, func(thread *threads.Thread) {
		thread.FirstActive = cmp.Or(thread.FirstActive, active.Slug)
		named = thread.FirstActive
	})
	startsTurn := len(items) > 0 && items[len(items)-1].Kind == conv.UserItem
	return startsTurn && named != l.target.Model.Slug
}

// announce names the target. For the ChatGPT plan the line waits for its reply, whose headers Codex needs first.
func (l *loop) announce(text string) {
	if x := l.exchange; x.caller.IsCodex && l.target.Model.OnPlan() {
		x.out.QueueNotice(conv.Clip(text, conv.LongestName))
	} else {
		x.notify(text)
	}
}

// notify shows a line in Codex's status. Other clients would not understand it.
func (x *exchange) notify(text string) {
	if x.caller.IsCodex {
		x.out.Notice(conv.Clip(text, conv.LongestName))
	}
}
