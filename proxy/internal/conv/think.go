package conv

import (
	"bytes"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

var thinkTags = []string{"think", "thinking", "mm:think"}

type thinkPlace uint8

const (
	beforeAnswer thinkPlace = iota // only space or spans so far
	inSpan
	inAnswer    // after a leading span, so more may come
	inLaterSpan // held until it closes, since the tag may be only a mention
	plainAnswer // no leading span, so tags are text
)

// ThinkSplitter turns reasoning that a model writes inline, between tags, into
// reasoning events. It also keeps an answer of nothing but space from becoming a message.
type ThinkSplitter struct {
	Next Sink
	// Implicit is set when the answer starts inside a span that has no opening tag.
	Implicit bool

	place     thinkPlace
	tag       string
	held      []byte
	blank     int    // bytes before the answer known to be space
	searched  int    // bytes of a later span known not to hold its end
	unclosed  []byte // an implicit span, which is the answer if it never closes
	backticks int
	text      rawjson.Joiner
	reasoning rawjson.Joiner
}

// Emit takes the next event.
func (s *ThinkSplitter) Emit(event Event) {
	switch event.Kind {
	case TextDelta:
		event.Text = s.text.Next(event.Text)
		if s.place != plainAnswer {
			s.held = event.Text.AppendPlain(s.held)
			for s.step() {
			}
			return
		}
	case ReasoningDelta:
		// The gateway has separated the reasoning itself.
		s.Implicit = false
		event.Text = s.reasoning.Next(event.Text)
	case CallFragment, TextDone:
		s.Flush()
	}
	s.Next(event)
}

// Flush releases what was held back in case it was a tag.
func (s *ThinkSplitter) Flush() {
	switch s.blank = 0; {
	case s.place == inSpan && s.Implicit:
		s.held = append(s.unclosed, s.held...)
		s.place, s.Implicit = plainAnswer, false
		s.say(len(s.held))
	case s.place == inSpan:
		s.think(len(s.held))
		s.place = beforeAnswer
	case s.place == beforeAnswer && len(bytes.TrimSpace(s.held)) == 0:
		s.held = s.held[:0]
	case s.place == inLaterSpan:
		s.place = inAnswer
		fallthrough
	default:
		s.say(len(s.held))
	}
}

// step handles what it can of the held text and reports whether to go on.
func (s *ThinkSplitter) step() bool {
	switch s.place {
	case beforeAnswer:
		return s.findLeadingSpan()
	case inSpan:
		return s.findSpanEnd()
	case inAnswer:
		return s.findLaterSpan()
	case inLaterSpan:
		return s.findLaterSpanEnd()
	}
	s.say(len(s.held))
	return false
}

func (s *ThinkSplitter) findLeadingSpan() bool {
	start := bytes.TrimLeft(s.held[s.blank:], " \t\r\n")
	s.blank = len(s.held) - len(start)
	for _, tag := range thinkTags {
		opener := []byte("<" + tag + ">")
		if rest, found := bytes.CutPrefix(start, opener); found {
			s.held, s.blank, s.tag, s.place, s.Implicit = rest, 0, tag, inSpan, false
			return true
		}
		if bytes.HasPrefix(opener, start) {
			return false
		}
	}
	switch s.blank = 0; {
	case s.Implicit:
		s.tag, s.place = thinkTags[0], inSpan
	case s.tag != "":
		s.held, s.place = start, inAnswer
	default:
		s.place = plainAnswer
	}
	return true
}

func (s *ThinkSplitter) findSpanEnd() bool {
	closer := "</" + s.tag + ">"
	at, found := findTag(s.held, closer)
	s.think(at)
	if found {
		s.held, s.place, s.Implicit = s.held[len(closer):], beforeAnswer, false
	}
	return found
}

func (s *ThinkSplitter) findLaterSpan() bool {
	opener := "<" + s.tag + ">"
	at, found := findTag(s.held, opener)
	s.say(at)
	if inCode := s.backticks%2 == 1; found && inCode {
		s.say(len(opener))
	} else if found {
		s.place, s.searched = inLaterSpan, 0
	}
	return found
}

func (s *ThinkSplitter) findLaterSpanEnd() bool {
	closer := "</" + s.tag + ">"
	at, found := findTag(s.held[s.searched:], closer)
	s.searched += at
	if found {
		opener := len(closer) - 1
		s.held = s.held[opener:]
		s.think(s.searched - opener)
		s.held, s.place = s.held[len(closer):], inAnswer
	}
	return found
}

// findTag returns where tag starts in text or, failing that, where it might yet start.
func findTag(text []byte, tag string) (at int, found bool) {
	if at = bytes.Index(text, []byte(tag)); at >= 0 {
		return at, true
	}
	if at = bytes.LastIndexByte(text, '<'); at >= 0 && len(text)-at < len(tag) && strings.HasPrefix(tag, string(text[at:])) {
		return at, false
	}
	return len(text), false
}

func (s *ThinkSplitter) say(n int) {
	s.backticks += bytes.Count(s.held[:n], []byte("`"))
	s.release(n, Event{Kind: TextDelta})
}

func (s *ThinkSplitter) think(n int) {
	if s.Implicit {
		s.unclosed = append(s.unclosed, s.held[:n]...)
	}
	s.release(n, Event{Kind: ReasoningDelta, State: State{Kind: TagState, Label: s.tag}})
}

func (s *ThinkSplitter) release(n int, event Event) {
	if n > 0 {
		event.Text, s.held = rawjson.Quote(s.held[:n]), s.held[n:]
		s.Next(event)
	}
}
