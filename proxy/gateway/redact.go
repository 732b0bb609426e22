package gateway

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	// Placeholders such as "x" or "none" are not secrets, and hiding them would garble messages.
	shortestSecret = 6
	// Each relay on the way may quote the error of the one behind it, which adds a layer of escapes.
	deepestEscaping = 4
)

// Redact hides the gateway's secrets in text, in every spelling that Hide knows.
func (g *Gateway) Redact(ctx context.Context, text string) string {
	if g.Refresh != nil {
		// Asking for a key that expires may run a program or prompt the user.
		return Hide(text, secretsSentTo(Origin(g.URL))...)
	}
	// Secrets that cannot be read were never sent, so they cannot have been echoed.
	secrets, _ := g.secrets(context.WithoutCancel(ctx))
	return Hide(text, secrets.values()...)
}

// values returns each secret, and each header's credential without its scheme.
func (s Secrets) values() []string {
	values := []string{s.Key}
	for _, value := range s.Headers {
		_, credential, _ := strings.Cut(value, " ")
		values = append(values, value, credential)
	}
	return values
}

// Hide replaces secrets in text. It finds them as they are, in hex and in base64, and under
// any mixture of backslash escapes, percent-encoding, HTML entities and line breaks.
func Hide(text string, secrets ...string) string {
	var wanted []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			wanted = append(wanted, spellings(secret)...)
		}
	}
	if len(wanted) == 0 {
		return text
	}
	slices.Sort(wanted)
	found := findUnderEscapes(text, slices.Compact(wanted), deepestEscaping)
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var hidden strings.Builder
	done := 0
	for _, place := range found {
		if place.start >= done {
			hidden.WriteString(text[done:place.start])
			hidden.WriteString("[redacted]")
		}
		done = max(done, place.end)
	}
	return hidden.String() + text[done:]
}

// spellings returns the forms of a secret that undoing escapes would not turn back into it.
func spellings(secret string) []string {
	// A secret may itself hold something that reads as an escape, which is undone along with the real ones.
	unescaped := unescape(secret, nil)
	inHex := hex.EncodeToString([]byte(secret))
	all := []string{
		secret, unescaped, inHex, strings.ToUpper(inHex),
		strings.ReplaceAll(secret, " ", "+"), strings.ReplaceAll(secret, "+", " "),
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for before := range 3 {
			// Inside longer data, the first and last characters also depend on the neighbouring bytes.
			encoded := encoding.EncodeToString(append(make([]byte, before), secret...))
			all = append(all, encoded[(before*8+5)/6:(before+len(secret))*8/6])
		}
	}
	return slices.DeleteFunc(all, func(spelling string) bool { return len(spelling) < shortestSecret })
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// findUnderEscapes returns where any wanted string lies in text, under at most depth layers of escapes.
func findUnderEscapes(text string, wanted []string, depth int) []span {
	var found []span
	for _, spelling := range wanted {
		for end := 0; ; {
			offset := strings.Index(text[end:], spelling)
			if offset < 0 {
				break
			}
			end += offset + len(spelling)
			found = append(found, span{end - len(spelling), end})
		}
	}
	if depth == 0 {
		return found
	}
	plain := unescape(text, nil)
	if plain == text {
		return found
	}
	deeper := findUnderEscapes(plain, wanted, depth-1)
	if len(deeper) == 0 {
		return found
	}
	// The list of escapes can be far larger than the text, so it is made only when there is a secret to trace back.
	var escapes undoneEscapes
	unescape(text, &escapes)
	for _, place := range deeper {
		found = append(found, escapes.source(place))
	}
	return found
}
