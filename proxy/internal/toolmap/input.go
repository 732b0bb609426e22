package toolmap

import (
	"bytes"
	"fmt"

	"patchbay/proxy/internal/rawjson"
)

// customInput returns a custom tool's text from the arguments that a model gave
// its function, and whether that took mending. Where the intent is not clear the
// arguments pass as they are, and Codex tells the model what is wrong.
func customInput(arguments []byte, hasGrammar bool) (input []byte, mended bool) {
	input, clean := unwrap(arguments)
	if input == nil {
		return arguments, false
	}
	// Without a grammar, a fence or JSON may be just what the tool is meant to get.
	if inner := undress(input); inner != nil && (hasGrammar || bytes.HasPrefix(inner, []byte(patchStart))) {
		return inner, true
	}
	return input, !clean
}

// unwrap finds the one string in arguments, or returns nil.
func unwrap(arguments []byte) (input []byte, clean bool) {
	value := rawjson.Value(bytes.TrimSpace(arguments))
	if value.Kind() == '"' && value.Valid() {
		return value.Unquote(), false
	}
	object, valid := value.Object(), true
	if object == nil && value.Kind() == '{' {
		object, valid = escapeControls(value).Object(), false
	}
	if text := object.Get("input"); text.Kind() == '"' {
		return text.Unquote(), valid
	}
	if len(object) == 1 && object[0].Value.Kind() == '"' {
		return object[0].Value.Unquote(), false
	}
	return nil, false
}

// escapeControls mends JSON whose strings hold raw line ends and tabs.
func escapeControls(text []byte) rawjson.Value {
	mended, inString := make([]byte, 0, len(text)+len(text)/8), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			mended = append(mended, c, text[i])
		case c < ' ' && inString:
			mended = fmt.Appendf(mended, `\u%04x`, c)
		default:
			inString = inString != (c == '"')
			mended = append(mended, c)
		}
	}
	return mended
}

// undress removes a second layer of JSON, a code fence or a here-document, or returns nil.
func undress(input []byte) []byte {
	text := bytes.TrimSpace(input)
	if inner := rawjson.Value(text).Object().Get("input"); inner.Kind() == '"' {
		return inner.Unquote()
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	closer := []byte("```")
	if command, marker, isHereDocument := bytes.Cut(first, []byte("<<")); isHereDocument && isPatchCommand(command) {
		closer = bytes.Trim(marker, "'\" -\r")
	} else if !bytes.HasPrefix(first, closer) {
		return nil
	}
	inner, closed := bytes.CutSuffix(rest, append([]byte("\n"), closer...))
	if !closed {
		return nil
	}
	return inner
}

func isPatchCommand(command []byte) bool {
	name := string(bytes.TrimSpace(command))
	return name == "" || name == "apply_patch"
}

// inputStream passes a custom tool's input on while it arrives, in the usual
// case that the arguments open with it and it starts with no sign of wrapping.
type inputStream struct {
	next    int // where in the arguments the unsent input starts; 0 until that is known
	refused bool
	joiner  rawjson.Joiner
	text    []byte
	patch   patchStream
}

// settled returns the start of the input that no mending will change.
func (s *inputStream) settled(arguments []byte, isPatch bool) []byte {
	s.text = s.more(arguments).AppendPlain(s.text)
	if isPatch {
		return s.text[:s.patch.settled(s.text)]
	}
	return s.text
}

func (s *inputStream) more(arguments []byte) rawjson.Text {
	if s.next == 0 && !s.refused {
		s.findStart(arguments)
	}
	if s.next == 0 || s.refused {
		return nil
	}
	piece := arguments[s.next:]
	piece = piece[:rawjson.WholeEscapes(piece)]
	if s.refused = !rawjson.Text(piece).Value().Valid(); s.refused {
		return nil
	}
	s.next += len(piece)
	return s.joiner.Next(piece)
}

func (s *inputStream) findStart(arguments []byte) {
	rest := arguments
	for _, token := range []string{"{", `"input"`, ":", `"`} {
		rest = bytes.TrimLeft(rest, " \t\r\n")
		if len(rest) < len(token) {
			s.refused = len(arguments) > 64
			return
		}
		if s.refused = !bytes.HasPrefix(rest, []byte(token)); s.refused {
			return
		}
		rest = rest[len(token):]
	}
	if len(rest) > 0 {
		s.next, s.refused = len(arguments)-len(rest), bytes.IndexByte([]byte("`{<a \\"), rest[0]) >= 0
	}
}
