package gateway

import (
	"html"
	"sort"
	"strconv"
	"strings"
)

// longestEntity leaves room for the longest name of an ASCII character, and for padded numbers.
const longestEntity = 20

// undoneEscape is where one escape ended in the source, and where its meaning lies in the plain text.
type undoneEscape struct {
	sourceEnd int
	plain     span
}

// undoneEscapes lists a text's escapes in order, so that places can be traced back.
type undoneEscapes []undoneEscape

// source returns the part of the escaped text that became a span of the plain text.
func (u undoneEscapes) source(plain span) span {
	beforeStart := sort.Search(len(u), func(i int) bool { return u[i].plain.end > plain.start })
	beforeEnd := sort.Search(len(u), func(i int) bool { return u[i].plain.start >= plain.end })
	return span{u[:beforeStart].sourceOffset(plain.start), u[:beforeEnd].sourceOffset(plain.end)}
}

// sourceOffset traces back an offset that lies behind all of these escapes.
func (u undoneEscapes) sourceOffset(plain int) int {
	if len(u) == 0 {
		return plain
	}
	last := u[len(u)-1]
	return last.sourceEnd + max(0, plain-last.plain.end)
}

// unescape undoes one layer of escapes, and takes out line breaks, with which base64 is wrapped.
// It adds the escapes to undone, unless that is nil.
func unescape(text string, undone *undoneEscapes) string {
	var plain strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		next := strings.IndexAny(text[at:], "\\%&\r\n")
		if next < 0 {
			break
		}
		at += next
		meaning, length := readEscape(text[at:])
		if length == 0 {
			continue
		}
		plain.Grow(len(text) - copied)
		plain.WriteString(text[copied:at])
		plain.WriteString(meaning)
		copied = at + length
		at = copied - 1
		if undone != nil {
			*undone = append(*undone, undoneEscape{copied, span{plain.Len() - len(meaning), plain.Len()}})
		}
	}
	if copied == 0 {
		return text
	}
	plain.WriteString(text[copied:])
	return plain.String()
}

// readEscape reads the escape at the start of text. The length is 0 if there is none.
func readEscape(text string) (meaning string, length int) {
	switch text[0] {
	case '\r', '\n':
		return "", 1
	case '\\':
		return readBackslash(text)
	case '%':
		if len(text) < 3 {
			return "", 0
		}
		if value, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return string([]byte{byte(value)}), 3
		}
	case '&':
		entity := text[:strings.IndexByte(text[:min(len(text), longestEntity)], ';')+1]
		if meaning := html.UnescapeString(entity); meaning != entity && strings.Count(entity, "&") == 1 {
			return meaning, len(entity)
		}
	}
	return "", 0
}

func readBackslash(text string) (meaning string, length int) {
	if len(text) < 2 {
		return "", 0
	}
	if text[1] == 'n' || text[1] == 'r' {
		return "", 2
	}
	if value, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
		return string(value), len(text) - len(rest)
	}
	// JSON, shells and regular expressions put a backslash before punctuation.
	if strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[]^_`{|}~ ", text[1]) >= 0 {
		return text[1:2], 2
	}
	return "", 0
}
