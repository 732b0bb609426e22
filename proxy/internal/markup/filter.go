package markup

import (
	"bytes"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Verdict says what a reply's markup came to.
type Verdict uint8

// The verdicts.
const (
	// None is a reply with no markup, or with markup that it only quotes.
	None Verdict = iota
	// Called is markup that has been passed on as calls.
	Called
	// Doubtful is markup that may have been meant as a call, and has been passed on as text.
	Doubtful
	// Withheld is markup in place of an answer that a program reads. None of the text was passed on.
	Withheld
)

// Filter passes a reply on, and turns markup that ends it into calls. Reasoning
// is only watched and never changed, since it may be signed.
type Filter struct {
	Next conv.Sink
	// Declared reports whether a name is that of a tool which the model may call.
	Declared func(name string) bool
	// History is what the model has read, and so may be quoting.
	History []conv.Item
	// Strict is set for a summary, a title or a verdict. The text is then held until it is known to be one.
	Strict bool

	text, reasoning scanner
	plain           []byte
	// waiting is prose that has not been passed on: leading space, or all of it if Strict.
	waiting []byte
	// ending is the end of a message whose text is still held, or nil.
	ending        *conv.Event
	spoke, called bool
	// usedHostedTool is set once the gateway has run a tool of its own, whose result only the model has seen.
	usedHostedTool bool
}

// Emit takes the next event.
func (f *Filter) Emit(event conv.Event) {
	switch {
	case f.called:
		f.Next(event)
	case event.Kind == conv.TextDelta:
		f.addText(event)
	case event.Kind == conv.CallFragment:
		f.called = true
		f.releaseAll()
		f.Next(event)
	case event.Kind == conv.TextDone && len(f.waiting)+len(f.text.held) > 0:
		f.ending = &conv.Event{Kind: conv.TextDone, Name: event.Name}
	case event.Kind == conv.ReasoningDelta:
		f.plain = event.Text.AppendPlain(f.plain[:0])
		f.reasoning.write(f.plain)
		f.Next(event)
	default:
		f.usedHostedTool = f.usedHostedTool || event.Kind == conv.ItemDone
		f.Next(event)
	}
}

func (f *Filter) addText(event conv.Event) {
	if f.ending != nil && !f.text.inMarkup && !f.Strict {
		f.releaseAll()
	}
	f.plain = event.Text.AppendPlain(f.plain[:0])
	prose := f.text.write(f.plain)
	if f.spoke && !f.Strict && bytes.Equal(prose, f.plain) {
		f.Next(event)
		return
	}
	f.addProse(prose)
}

func (f *Filter) addProse(prose []byte) {
	f.waiting = append(f.waiting, prose...)
	if f.spoke = f.spoke || len(bytes.TrimSpace(prose)) > 0; f.spoke && !f.Strict {
		f.say()
	}
}

func (f *Filter) say() {
	if f.spoke && len(f.waiting) > 0 {
		f.Next(conv.Event{Kind: conv.TextDelta, Text: rawjson.Quote(f.waiting)})
	}
	f.waiting = f.waiting[:0]
}

func (f *Filter) releaseAll() {
	f.spoke = f.spoke || len(f.text.held) > 0
	f.waiting = append(f.waiting, f.text.flush()...)
	f.endText()
}

func (f *Filter) endText() {
	f.say()
	if f.ending != nil {
		f.Next(*f.ending)
		f.ending = nil
	}
}

// Finish ends the reply. Markup in a reply that was cut off is never a call.
func (f *Filter) Finish(finish conv.Finish) Verdict {
	if f.called || !finish.Complete() {
		f.releaseAll()
		return None
	}
	f.addProse(f.text.releaseHeld())
	f.reasoning.releaseHeld()
	source := &f.text
	if !f.spoke && len(f.text.held) == 0 {
		source = &f.reasoning
	}
	calls, verdict := f.judge(source)
	switch {
	case verdict == Called:
		f.endText()
		for i, c := range calls {
			named := conv.Call{ID: conv.NewID("call"), ToolName: conv.ToolName{Name: c.name}}
			f.Next(conv.Event{Kind: conv.CallFragment, Index: i, Call: named, Text: rawjson.Quote(c.arguments)})
		}
	case f.Strict && (verdict == Doubtful || f.text.inMarkup || isFencedMarkup(f.waiting)):
		return Withheld
	default:
		f.releaseAll()
	}
	return verdict
}

func (f *Filter) judge(s *scanner) ([]call, Verdict) {
	var last block
	if s.inMarkup {
		last = parse(s.held)
	}
	all := slices.Concat(s.passed, last.calls)
	switch {
	case len(all) == 0 && !s.inMarkup, len(all) > 0 && copiedFrom(f.History, all):
		return nil, None
	case !last.whole(), len(s.passed) > 0, introducesQuotation(s.leadIn[max(0, len(s.leadIn)-longestLeadIn):]):
		return nil, Doubtful
	case f.usedHostedTool, justReadUnseen(f.History), slices.ContainsFunc(all, func(c call) bool { return !f.Declared(c.name) }):
		return nil, Doubtful
	}
	return all, Called
}

// isFencedMarkup reports whether a text is one code block that holds nothing but calls.
func isFencedMarkup(text []byte) bool {
	first, inner, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return bytes.HasPrefix(first, []byte("```")) && parse(bytes.TrimSpace(bytes.TrimSuffix(inner, []byte("```")))).whole()
}
