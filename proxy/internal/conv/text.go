package conv

import (
	"slices"
	"strings"
	"unicode"
)

// These bound, in bytes, the outside text that may stand in a record or a message.
const (
	LongestName    = 300
	LongestMessage = 1000
)

// Clip makes outside text fit for one line of a log or terminal.
func Clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}

// Mentions reports whether text holds any of the fragments.
func Mentions(text string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
}

// LowerLimit returns the lower of two limits, where zero means that there is none.
func LowerLimit(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
