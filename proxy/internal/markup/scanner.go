package markup

import (
	"bytes"
	"regexp"
	"sync"
)

const (
	// longestHead is how far after an opener a call must have begun, in bytes.
	longestHead = 256
	// longestLeadIn is how much is kept of the text before the markup.
	longestLeadIn = 240
)

// scanner splits a stream of text into prose, which it gives back at once, and
// markup outside code and quotation, which it holds.
type scanner struct {
	place place
	held  []byte
	// inMarkup is set when held starts with a whole opener, and not only a part of one.
	inMarkup bool
	// nextLook is the length at which held is parsed again. It grows by a fraction, which keeps the work linear.
	nextLook int
	ended    bool
	prose    []byte
	leadIn   []byte
	// passed has the calls that turned out to be followed by prose.
	passed []call
}

// write takes more text. What it returns is valid until the next call.
func (s *scanner) write(text []byte) (prose []byte) {
	s.prose, s.held = s.prose[:0], append(s.held, text...)
	for s.step() {
	}
	return s.prose
}

// releaseHeld takes a last look at what is held, and returns the prose in it.
func (s *scanner) releaseHeld() []byte {
	s.nextLook, s.ended = 0, true
	return s.write(nil)
}

func (s *scanner) step() (more bool) {
	if s.inMarkup {
		return s.look()
	}
	at, opener := findOpener(s.held)
	s.release(at)
	if opener == 0 {
		return false
	}
	if s.place.quoted() {
		s.release(opener)
	} else {
		s.inMarkup, s.nextLook = true, 0
	}
	return true
}

// look releases the held text as soon as it is clear that it is not calls that end the reply.
func (s *scanner) look() (released bool) {
	if len(s.held) > longestHead && len(s.held) < s.nextLook {
		return false
	}
	s.nextLook = len(s.held) + len(s.held)/4
	_, opener := findOpener(s.held)
	after := s.held[opener:min(len(s.held), longestHead)]
	onlyWords := s.ended && len(after) > 1 && after[0] == ' ' && !bytes.ContainsAny(after, `<>{["=`)
	if onlyWords || mention().Match(after) {
		s.inMarkup = false
		s.release(opener)
		return true
	}
	b := parse(s.held)
	mayBeToken := len(b.rest) < longestHead && (len(b.calls) == 0 || len(b.rest) == 0 || bytes.IndexByte([]byte("<[]"), b.rest[0]) >= 0)
	if b.begun || mayBeToken {
		return false
	}
	s.passed, s.inMarkup = append(s.passed, b.calls...), false
	s.release(max(opener, len(s.held)-len(b.rest)))
	return true
}

// mention matches the prose after an opener that is only being talked about.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[.,;:)!?'"]|\s*[\p{Han}，。、）]|(?: +[^\s<>{\["=]+){2}[\s.,])`)
})

func (s *scanner) release(n int) {
	text := s.held[:n]
	s.place.read(text)
	s.prose = append(s.prose, text...)
	if s.leadIn = append(s.leadIn, text...); len(s.leadIn) > 4*longestLeadIn {
		s.leadIn = append(s.leadIn[:0], s.leadIn[len(s.leadIn)-longestLeadIn:]...)
	}
	if n == len(s.held) {
		s.held = s.held[:0]
	} else {
		s.held = s.held[n:]
	}
}

// flush gives up whatever is held.
func (s *scanner) flush() []byte {
	s.prose, s.inMarkup = s.prose[:0], false
	s.release(len(s.held))
	return s.prose
}

// findOpener returns where the first opener starts and its length. Failing that,
// it returns where one might yet start, and zero.
func findOpener(text []byte) (at, length int) {
	for ; at < len(text); at++ {
		if c := text[at]; c != '<' && c != '[' && c != ']' {
			continue
		}
		if length, possible := openerAt(text[at:]); possible {
			return at, length
		}
	}
	return len(text), 0
}

func openerAt(text []byte) (length int, possible bool) {
	for i := range dialects {
		for _, opener := range dialects[i].openers {
			n := min(len(text), len(opener))
			if string(text[:n]) != opener[:n] {
				continue
			}
			if n == len(opener) {
				return n, true
			}
			possible = true
		}
	}
	return 0, possible
}
