package toolmap

import (
	"bytes"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Calls gathers the fragments of a model's calls, however they are numbered, and
// passes on one call at a time. Other events go straight through, unless they
// come in the middle of a call.
type Calls struct {
	// Searches gets the calls that Patchbay itself must run.
	Searches []conv.Call

	tools   *Map
	next    conv.Sink
	history []conv.Item
	usedIDs map[string]bool // in the thread; filled at the first call
	queue   []*pending      // in order; only the first is streaming
	byIndex map[int]*pending
	byID    map[string]*pending
	latest  *pending
	held    []conv.Event
}

// NewCalls returns the gatherer for one reply to history.
func NewCalls(tools *Map, history []conv.Item, next conv.Sink) *Calls {
	return &Calls{tools: tools, history: history, next: next}
}

// Held counts the calls and other items that have begun but not been passed on.
func (c *Calls) Held() int { return len(c.queue) + len(c.held) + len(c.Searches) }

// Begun reports whether any call has been passed on, whole or in part, or kept as a search.
func (c *Calls) Begun() bool { return c.usedIDs != nil }

// pending is a call on its way.
type pending struct {
	id, name  string
	arguments pieces
	extra     rawjson.Value
	joiner    rawjson.Joiner
	replaced  bool // the arguments are no longer those that were streaming

	call    conv.Call // set once it has started
	entry   *entry
	started bool
	sent    []byte // the text that deltas have carried
	input   inputStream
	fitter  *fitter // nil unless its arguments are fitted
	fitting argumentStream
	done    bool
}

// finished reports whether the arguments are a whole object.
func (p *pending) finished() bool { return p.done || p.arguments.whole() }

// Emit takes the next event.
func (c *Calls) Emit(event conv.Event) {
	if event.Kind == conv.CallFragment {
		c.addFragment(&event)
		return
	}
	c.closeFinished(0)
	if len(c.queue) == 0 {
		c.next(event)
	} else {
		c.hold(event)
	}
}

func (c *Calls) hold(event conv.Event) {
	isDelta := event.Kind == conv.TextDelta || event.Kind == conv.ReasoningDelta
	if last := len(c.held) - 1; isDelta && last >= 0 && c.held[last].Kind == event.Kind {
		c.held[last].Text = append(c.held[last].Text, event.Text...)
		return
	}
	event.Text, event.State.Data = bytes.Clone(event.Text), bytes.Clone(event.State.Data)
	event.Item, event.Raw = bytes.Clone(event.Item), bytes.Clone(event.Raw)
	c.held = append(c.held, event)
}

func (c *Calls) addFragment(event *conv.Event) {
	p := c.owner(event)
	if p != nil && p.isRepeatedBy(event) {
		return
	}
	if p == nil || c.startsAnother(p, event) {
		p = &pending{}
		c.queue = append(c.queue, p)
	}
	if c.byIndex == nil {
		c.byIndex, c.byID = map[int]*pending{}, map[string]*pending{}
	}
	c.byIndex[event.Index], c.latest = p, p
	if p.done {
		return
	}
	if p.id == "" && event.Call.ID != "" {
		p.id, c.byID[event.Call.ID] = event.Call.ID, p
	}
	quirks := c.tools.options.Profile
	p.add(event, !quirks.NoArgumentRepair && !quirks.SplitJoinedCalls)
	c.closeFinished(1)
	c.stream(c.queue[0])
}

func (p *pending) add(event *conv.Event, repeats bool) {
	if name := event.Call.Name; name != p.name && !p.started && len(p.name) < 4*longestName {
		p.name += name
	}
	if event.Call.Extra != nil {
		p.extra = bytes.Clone(event.Call.Extra)
	}
	if event.Whole {
		p.arguments, p.replaced = pieces{}, p.started
	}
	p.arguments.add(p.joiner.Next(event.Text).AppendPlain(nil), repeats)
}

// owner finds the call that a fragment may belong to.
func (c *Calls) owner(event *conv.Event) *pending {
	p, id, nameless := c.byIndex[event.Index], event.Call.ID, event.Call.Name == ""
	if event.Index == conv.NoIndex {
		p = c.latest
	}
	if named := c.byID[id]; named != nil && !named.done && (p == nil && nameless || p != nil && p.id != id) {
		return named
	}
	// A nameless fragment cannot start a call, whatever index it came under.
	if p == nil && nameless && id == "" && c.latest != nil && !c.latest.finished() {
		return c.latest
	}
	return p
}

// isRepeatedBy finds a whole call that a gateway sends once more, which must not run twice.
func (p *pending) isRepeatedBy(event *conv.Event) bool {
	return event.Call.ID != "" && event.Call.ID == p.id && event.Call.Name == p.name && event.Call.Extra == nil &&
		p.finished() && bytes.Equal(event.Text.AppendPlain(nil), p.arguments.text())
}

// startsAnother reports whether a fragment under p's index is the start of another call.
func (c *Calls) startsAnother(p *pending, event *conv.Event) bool {
	switch call := event.Call; {
	case call.Name == "" || p.name == "" || event.Whole:
		return false
	case call.ID != "" && p.id != "" && call.ID != p.id:
		// Some gateways give each fragment of a call a new id.
		continues := call.Name == p.name && len(p.arguments.joined) > 0 && len(event.Text) > 0 && event.Text[0] != '{'
		return !continues || p.finished()
	case call.Name == p.name:
		fillsIn := call.ID != "" && call.ID == p.id && !p.done && p.arguments.empty()
		return len(event.Text) > 0 && p.finished() && !fillsIn
	case c.tools.byFlat[call.Name] != nil && c.tools.byFlat[p.name] != nil:
		return true
	}
	return p.finished()
}

// closeFinished closes whole calls at the head of the queue, leaving at least keep.
func (c *Calls) closeFinished(keep int) {
	for len(c.queue) > keep && !c.tools.options.Profile.SplitJoinedCalls && c.queue[0].finished() {
		c.close(c.queue[0])
		c.queue = c.queue[1:]
	}
	if len(c.queue) == 0 {
		c.release()
	}
}

func (c *Calls) release() {
	for _, event := range c.held {
		c.next(event)
	}
	c.held = nil
}

// Finish passes on the calls that remain. A call that was cut off is never
// finished, because Codex would run it; Finish reports whether there was none.
func (c *Calls) Finish(finish conv.Finish) (whole bool) {
	whole = true
	splitter := callSplitter{note: c.tools.options.Note}
	for _, p := range c.queue {
		calls := []*pending{p}
		if c.tools.options.Profile.SplitJoinedCalls && finish == conv.Stop {
			calls = splitter.split(p)
		}
		for _, call := range calls {
			bare := finish == conv.Ended && len(call.arguments.joined) == 0
			if finish == conv.Stop || bare || call.finished() {
				c.close(call)
			} else {
				whole = false
			}
		}
	}
	c.queue = nil
	c.release()
	return whole
}
