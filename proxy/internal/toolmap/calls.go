package toolmap

import (
	"bytes"
	"slices"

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
	latest  *pending
	held    []conv.Event
}

// NewCalls returns the gatherer for one reply to history.
func NewCalls(tools *Map, history []conv.Item, next conv.Sink) *Calls {
	return &Calls{tools: tools, history: history, next: next}
}

// pending is a call on its way.
type pending struct {
	id, name  string
	arguments []byte
	extra     rawjson.Value
	joiner    rawjson.Joiner
	// checked is the length of arguments when they were last found unfinished.
	checked int

	call    conv.Call // set once it has started
	entry   *entry
	started bool
	sent    []byte // the text that deltas have carried
	input   inputStream
	done    bool
}

// Emit takes the next event.
func (c *Calls) Emit(event conv.Event) {
	if event.Kind == conv.CallFragment {
		c.addFragment(event)
		return
	}
	c.closeFinished(0)
	if len(c.queue) == 0 {
		c.next(event)
		return
	}
	event.Text, event.State.Data = bytes.Clone(event.Text), bytes.Clone(event.State.Data)
	event.Item, event.Raw = bytes.Clone(event.Item), bytes.Clone(event.Raw)
	c.held = append(c.held, event)
}

func (c *Calls) addFragment(event conv.Event) {
	p := c.owner(event)
	if p.done {
		return
	}
	if p.id == "" {
		p.id = event.Call.ID
	}
	if name := event.Call.Name; name != p.name && !p.started {
		p.name += name
	}
	if event.Call.Extra != nil {
		p.extra = bytes.Clone(event.Call.Extra)
	}
	if event.Whole {
		p.arguments, p.checked = nil, 0
	}
	p.arguments = p.joiner.Next(event.Text).AppendPlain(p.arguments)
	c.closeFinished(1)
	c.stream(c.queue[0])
}

// owner finds the call that a fragment belongs to, or starts one.
func (c *Calls) owner(event conv.Event) *pending {
	p, id := c.byIndex[event.Index], event.Call.ID
	if event.Index == conv.NoIndex {
		p = c.latest
	}
	if p != nil && id != "" && id != p.id {
		if i := slices.IndexFunc(c.queue, func(other *pending) bool { return other.id == id }); i >= 0 {
			p = c.queue[i]
		}
	}
	// A nameless fragment cannot start a call, whatever index it came under.
	if p == nil && event.Call.Name == "" && id == "" && c.latest != nil && !c.latest.finished() {
		p = c.latest
	}
	if p == nil || p.precedes(event) {
		p = &pending{}
		c.queue = append(c.queue, p)
	}
	if c.byIndex == nil {
		c.byIndex = map[int]*pending{}
	}
	c.byIndex[event.Index], c.latest = p, p
	return p
}

// precedes reports whether a fragment under this call's index starts another call.
func (p *pending) precedes(event conv.Event) bool {
	switch call := event.Call; {
	case call.Name == "" || p.name == "" || event.Whole:
		return false
	case call.ID != "" && p.id != "" && call.ID != p.id:
		return true
	case call.Name == p.name && len(event.Text) == 0:
		return false
	}
	return p.finished()
}

// finished reports whether the arguments are a whole object.
func (p *pending) finished() bool {
	if p.done {
		return true
	}
	if len(p.arguments) == p.checked || !bytes.HasSuffix(bytes.TrimSpace(p.arguments), []byte("}")) {
		return false
	}
	if rawjson.Value(p.arguments).IsObject() {
		return true
	}
	p.checked = len(p.arguments)
	return false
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
			bare := finish == conv.Ended && len(call.arguments) == 0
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
