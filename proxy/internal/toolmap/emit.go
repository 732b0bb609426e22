package toolmap

import (
	"bytes"
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const longestCallID = 64

// stream sends what has arrived of a call, once it is clear which tool it is for.
func (c *Calls) stream(p *pending) {
	if !p.started {
		if len(p.arguments) == 0 || c.tools.options.Profile.SplitJoinedCalls {
			return
		}
		e := c.tools.byFlat[p.name]
		if e == nil || e.collapsed || e.shape == conv.WebSearchShape {
			return
		}
		c.start(p, e)
	}
	switch {
	case p.replaced: // close sends the rest
	case p.call.Shape == conv.CustomShape:
		c.sendDelta(p, p.input.more(p.arguments).AppendPlain(nil))
	case p.arguments[0] == '{':
		c.sendDelta(p, p.arguments[len(p.sent):])
	}
}

func (c *Calls) sendDelta(p *pending, delta []byte) {
	if len(delta) > 0 {
		p.sent = append(p.sent, delta...)
		c.next(conv.Event{Kind: conv.CallDelta, Call: p.call, Text: rawjson.Quote(delta)})
	}
}

func (c *Calls) start(p *pending, e *entry) {
	if c.usedIDs == nil {
		c.usedIDs = map[string]bool{}
		for _, item := range c.history {
			c.usedIDs[item.Call.ID] = true
		}
	}
	id := p.id
	if id == "" || len(id) > longestCallID || c.usedIDs[id] {
		c.tools.options.Note(record.Repair, "replaced a missing, repeated or over-long call id")
		id = conv.NewID("call")
	}
	c.usedIDs[id] = true
	p.entry, p.started = e, true
	p.call = conv.Call{ID: id, ToolName: e.ToolName, Shape: e.shape, Plaintext: e.plaintext}
	c.sendExtra(p)
	if e.shape != conv.WebSearchShape {
		c.next(conv.Event{Kind: conv.CallStart, Call: p.call})
	}
}

// sendExtra puts a call's signature in a reasoning item, as Codex strips it from the call itself.
func (c *Calls) sendExtra(p *pending) {
	if p.extra != nil {
		c.next(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.ExtraState, Label: p.call.ID, Data: rawjson.Quote(p.extra)}})
		p.extra = nil
	}
}

func (c *Calls) close(p *pending) {
	p.done = true
	if !p.started {
		if p.name == "" && len(p.arguments) == 0 {
			return
		}
		c.start(p, c.identify(p))
	}
	text := p.arguments
	if p.call.Shape == conv.CustomShape {
		var mended bool
		if text, mended = customInput(text, len(p.entry.tool.Grammar) > 0); mended {
			c.tools.options.Note(record.Repair, "unwrapped the input of %s", p.call.Name)
		}
	} else {
		text = c.mendArguments(p)
	}
	if p.call.Shape == conv.WebSearchShape {
		p.call.Arguments = text
		c.Searches = append(c.Searches, p.call)
		return
	}
	if rest, found := bytes.CutPrefix(text, p.sent); found {
		c.sendDelta(p, rest)
	}
	c.next(conv.Event{Kind: conv.CallDone, Call: p.call, Text: rawjson.Quote(text)})
	c.sendExtra(p)
}

// identify finds the tool of a call that did not simply use a flat name. An
// unknown name goes to Codex, which tells the model.
func (c *Calls) identify(p *pending) *entry {
	e := c.tools.find(p.name)
	if e != nil && !e.collapsed {
		if e.flat != p.name {
			c.tools.options.Note(record.Repair, "read a differently spelled tool name as %s", e.flat)
		}
		return e
	}
	if e, arguments := c.tools.openEnvelope(p.name, p.arguments); e != nil {
		p.arguments = arguments
		return e
	}
	return &entry{ToolName: conv.ToolName{Name: cmp.Or(p.name, "unnamed_tool")}}
}

func (c *Calls) mendArguments(p *pending) []byte {
	arguments := rawjson.Value(bytes.TrimSpace(p.arguments))
	if len(arguments) == 0 {
		return []byte("{}")
	}
	if arguments.Kind() == '"' && arguments.Valid() && rawjson.Value(arguments.Unquote()).IsObject() {
		c.tools.options.Note(record.Repair, "decoded the twice-encoded arguments of %s", p.call.Name)
		return arguments.Unquote()
	}
	return p.arguments
}

// Limits on splitting, for a whole response.
const (
	maxSplitCalls = 64
	maxSplitBytes = 1 << 20
)

// callSplitter separates calls that a model joined as adjacent JSON objects.
type callSplitter struct {
	calls, bytes int
	note         conv.Noter
}

func (s *callSplitter) split(p *pending) []*pending {
	unchanged := []*pending{p}
	if s.bytes+len(p.arguments) > maxSplitBytes {
		return unchanged
	}
	s.bytes += len(p.arguments)
	values := rawjson.Adjacent(p.arguments)
	if len(values) < 2 || s.calls+len(values) > maxSplitCalls {
		return unchanged
	}
	calls := make([]*pending, len(values))
	for i, value := range values {
		if value.Kind() != '{' {
			return unchanged
		}
		calls[i] = &pending{id: conv.NewID("call"), name: p.name, arguments: value}
	}
	calls[0].id, calls[0].extra = p.id, p.extra
	s.calls += len(calls)
	s.note(record.Repair, "split one call of %s into %d", p.name, len(calls))
	return calls
}
