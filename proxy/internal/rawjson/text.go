// Package rawjson carries JSON from an input to an output without decoding it.
// Codex resends the whole thread on every request, so long strings stay slices
// of the body that they came in. jsontext does all the parsing.
package rawjson

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is the inside of a JSON string: still escaped, without its quotes. Two
// Texts join by appending. A decoded Text shares memory with its input.
type Text []byte

// Quote escapes plain text.
func Quote[Plain ~string | ~[]byte](plain Plain) Text {
	// The error only reports that invalid UTF-8 was replaced.
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(plain)+len(plain)/8+2), plain)
	return quoted[1 : len(quoted)-1]
}

// AppendPlain appends the unescaped text to dst.
func (t Text) AppendPlain(dst []byte) []byte {
	if bytes.IndexByte(t, '\\') < 0 {
		return append(dst, t...)
	}
	return append(dst, t.Value().Unquote()...)
}

func (t Text) String() string {
	if bytes.IndexByte(t, '\\') < 0 {
		return string(t)
	}
	return string(t.AppendPlain(nil))
}

// Value returns the text as a JSON string.
func (t Text) Value() Value {
	quoted := append(make([]byte, 0, len(t)+2), '"')
	return append(append(quoted, t...), '"')
}

// Blank reports whether the text is empty or all white space.
func (t Text) Blank() bool {
	for i := 0; i < len(t); i++ {
		if t[i] == '\\' && (t[i+1] == 'n' || t[i+1] == 't' || t[i+1] == 'r') {
			i++
		} else if t[i] != ' ' {
			return false
		}
	}
	return true
}

// UnmarshalJSONFrom takes a value of any kind, so that a field of an unexpected
// type never fails the whole message.
func (t *Text) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*t = Value(value).Text()
	return err
}

// MarshalJSON writes the text as a string.
func (t Text) MarshalJSON() ([]byte, error) { return t.Value(), nil }

// Joiner makes each piece of a streamed string valid on its own. Gateways split
// surrogate pairs between chunks, and Codex silently drops JSON with half a pair.
type Joiner struct{ highSurrogate Text }

// Next returns what can be passed on after one more piece.
func (j *Joiner) Next(piece Text) Text {
	if j.highSurrogate != nil {
		piece, j.highSurrogate = append(j.highSurrogate, piece...), nil
	}
	if utf8.Valid(piece) && !bytes.Contains(piece, []byte(`\ud`)) && !bytes.Contains(piece, []byte(`\uD`)) {
		return piece
	}
	if at := len(piece) - len(`\ud800`); at >= 0 && isHighSurrogate(piece[at:]) && WholeEscapes(piece[:at]) == at {
		piece, j.highSurrogate = piece[:at], bytes.Clone(piece[at:])
	}
	return Quote(piece.AppendPlain(nil))
}

func isHighSurrogate(escape []byte) bool {
	return bytes.EqualFold(escape[:3], []byte(`\ud`)) && bytes.IndexByte([]byte("89abAB"), escape[3]) >= 0
}

// WholeEscapes returns the length of the longest prefix of escaped text that
// neither ends inside an escape nor passes the string's closing quote.
func WholeEscapes(escaped []byte) int {
	at := 0
	for at < len(escaped) && escaped[at] != '"' {
		width := 1
		if escaped[at] == '\\' {
			width = 2
			if at+1 < len(escaped) && escaped[at+1] == 'u' {
				width = len(`\u0000`)
			}
		}
		if at+width > len(escaped) {
			break
		}
		at += width
	}
	return at
}
