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
// It sends nothing that a repair could change, so that the deltas add up to the finished call.
func (c *Calls) stream(p *pending) {
	arguments := p.arguments.joined
	if !p.started {
		if len(arguments) == 0 || c.tools.options.Profile.SplitJoinedCalls {
			return
		}
		e := c.tools.byFlat[p.name]
		if e == nil || e.collapsed || e == c.tools.otherTools || e.shape == conv.WebSearchShape {
			return
		}
		c.start(p, e)
	}
	var settled []byte
	switch {
	case p.replaced, p.arguments.undecided(): // close sends the rest
	case p.call.Shape == conv.CustomShape:
		settled = p.input.settled(arguments, c.mendsPatch(p))
	case arguments[0] != '{':
	case p.fitter != nil:
		settled = arguments[:p.fitting.settled(arguments, p.fitter)]
	default:
		settled = arguments
	}
	c.sendDelta(p, settled[min(len(p.sent), len(settled)):])
}

func (c *Calls) mendsPatch(p *pending) bool {
	return !c.tools.options.Profile.NoArgumentRepair && takesPatches(&p.entry.tool)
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
	if !c.tools.options.Profile.NoArgumentRepair && len(e.tool.Parameters) > 0 {
		p.fitter = newFitter(e.tool.Parameters)
	}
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
		if p.name == "" && len(p.arguments.joined) == 0 {
			return
		}
		c.start(p, c.identify(p))
	}
	if p.arguments.hadRepeats() {
		c.tools.options.Note(record.Repair, "left out the repeated pieces of a call of %s", p.call.Name)
	}
	mend := c.mendArguments
	if p.call.Shape == conv.CustomShape {
		mend = c.mendInput
	}
	text := mend(p)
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
	if e != nil && e == c.tools.otherTools {
		name, arguments := unfold(p.arguments.text())
		p.name, p.arguments, e = cmp.Or(name, p.name), pieces{joined: arguments}, c.tools.find(name)
	}
	if e != nil && !e.collapsed {
		if e.flat != p.name {
			c.tools.options.Note(record.Repair, "read a differently spelled tool name as %s", e.flat)
		}
		return e
	}
	if e, arguments := c.tools.openEnvelope(p.name, p.arguments.text()); e != nil {
		p.arguments = pieces{joined: arguments}
		return e
	}
	return &entry{ToolName: conv.ToolName{Name: cmp.Or(p.name, "unnamed_tool")}}
}

func (c *Calls) mendInput(p *pending) []byte {
	input, unwrapped := customInput(p.arguments.text(), len(p.entry.tool.Grammar) > 0)
	if unwrapped {
		c.tools.options.Note(record.Repair, "unwrapped the input of %s", p.call.Name)
	}
	if !c.mendsPatch(p) {
		return input
	}
	mended := mendPatch(input)
	if !bytes.Equal(mended, input) {
		c.tools.options.Note(record.Repair, "mended the markers of a patch")
	}
	return mended
}

func (c *Calls) mendArguments(p *pending) []byte {
	arguments := c.decodeArguments(p)
	if p.fitter == nil {
		return arguments
	}
	fitted := p.fitter.fit(arguments)
	if !bytes.Equal(fitted, arguments) {
		c.tools.options.Note(record.Repair, "fitted the arguments of %s to its schema", p.call.Name)
	}
	return fitted
}

func (c *Calls) decodeArguments(p *pending) []byte {
	arguments := rawjson.Value(bytes.TrimSpace(p.arguments.text()))
	if len(arguments) == 0 {
		return []byte("{}")
	}
	if arguments.Kind() == '"' && arguments.Valid() && rawjson.Value(arguments.Unquote()).IsObject() {
		c.tools.options.Note(record.Repair, "decoded the twice-encoded arguments of %s", p.call.Name)
		return arguments.Unquote()
	}
	return p.arguments.text()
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
	if s.bytes+len(p.arguments.joined) > maxSplitBytes {
		return unchanged
	}
	s.bytes += len(p.arguments.joined)
	values := rawjson.Adjacent(p.arguments.joined)
	if len(values) < 2 || s.calls+len(values) > maxSplitCalls {
		return unchanged
	}
	calls := make([]*pending, len(values))
	for i, value := range values {
		if value.Kind() != '{' {
			return unchanged
		}
		calls[i] = &pending{id: conv.NewID("call"), name: p.name, arguments: pieces{joined: value}}
	}
	calls[0].id, calls[0].extra = p.id, p.extra
	s.calls += len(calls)
	s.note(record.Repair, "split one call of %s into %d", p.name, len(calls))
	return calls
}
