package profile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// LargestCount keeps counts far from overflow, as Codex multiplies them.
const LargestCount = 1_000_000_000

// SplitList reads a list as people type it: with commas or spaces, and
// perhaps with the brackets and quotes of JSON or TOML.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r)
	})
}

// ParseBool reads true, yes, on and their opposites, in any case.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// ParseChoice finds text among choices, in any case and with - for _.
func ParseChoice(text string, choices []string) (string, error) {
	wanted := strings.ReplaceAll(strings.TrimSpace(text), "-", "_")
	for _, choice := range choices {
		if strings.EqualFold(choice, wanted) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
}

var countPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(\d{1,3}(?:[,._' \x{a0}\x{202f}]\d{3})+|\d+)|(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?([km]))(?: ?tokens)?$`)
})

// ParseCount reads 131072, 131,072, 128k and 1.5M. A k is 1000, which errs on
// the safe side for a limit.
func ParseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		match := countPattern().FindStringSubmatch(text)
		if match == nil {
			return 0, fmt.Errorf("%q is not a count such as 128k, 1M or 131,072", text)
		}
		digits := strings.Join(strings.FieldsFunc(match[1], func(r rune) bool { return !unicode.IsDigit(r) }), "")
		exponent := map[string]string{"k": "e3", "m": "e6"}[strings.ToLower(match[3])]
		value, _ := strconv.ParseFloat(digits+strings.ReplaceAll(match[2], ",", "")+exponent, 64)
		count = int(min(value, LargestCount+1))
	}
	if count > LargestCount {
		return 0, fmt.Errorf("%q is more than 1,000,000,000", text)
	}
	return count, nil
}
