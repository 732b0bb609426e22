package catalog

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"patchbay/proxy/profile"
)

// Limits on values.
const (
	longestText   = 1000
	longestPrompt = 256 << 10
	highestPrice  = 1_000_000
)

// Parse checks a value as a person types it, and returns it in the form that is stored.
func (f Field) Parse(text string) (string, error) {
	if f.Quirk {
		return parseQuirk(f, text)
	}
	var scratch Model
	if err := f.assign(&scratch, text); err != nil {
		return "", fmt.Errorf("%s: %w", f.Name, err)
	}
	return f.format(&scratch), nil
}

func parseQuirk(f Field, text string) (string, error) {
	var scratch profile.Profile
	if err := scratch.Set(f.Name, text); err != nil {
		return "", err
	}
	if f.Kind == List && strings.HasPrefix(strings.TrimSpace(text), "+") {
		return "+" + scratch.Get(f.Name), nil
	}
	return scratch.Get(f.Name), nil
}

// assign sets the field in m, or leaves m as it was and says why.
func (f *Field) assign(m *Model, text string) error {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if err := f.checkText(text); err != nil {
		return err
	}
	switch target := f.in(m).(type) {
	case *bool:
		return store(target, text, profile.ParseBool)
	case *int:
		return store(target, text, f.parseNumber)
	case *string:
		return store(target, text, f.parseString)
	case *[]string:
		return store(target, text, f.parseList)
	case **float64:
		return store(target, text, parsePrice)
	default:
		return store(target.(*Truncation), text, parseTruncation)
	}
}

func store[T any](target *T, text string, parse func(string) (T, error)) error {
	value, err := parse(text)
	if err == nil {
		*target = value
	}
	return err
}

func (f *Field) format(m *Model) string {
	switch value := f.in(m).(type) {
	case *bool:
		return strconv.FormatBool(*value)
	case *int:
		if *value != 0 {
			return strconv.Itoa(*value)
		}
	case *string:
		return *value
	case *[]string:
		return strings.Join(*value, ",")
	case **float64:
		if *value != nil {
			return formatPrice(**value)
		}
	case *Truncation:
		return fmt.Sprintf("%d %s", value.Limit, value.Mode)
	}
	return ""
}

func (f *Field) checkText(text string) error {
	longest := longestText
	if f.Kind == LongText {
		longest = longestPrompt
	}
	switch {
	case text == "" && !f.optional:
		return errors.New("the value is empty; reset the field to get its usual value back")
	case len(text) > longest:
		return fmt.Errorf("the value is longer than %d bytes", longest)
	case !utf8.ValidString(text):
		return errors.New("the value is not UTF-8 text")
	case f.Kind == Text && strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("the value must be one line, without control characters")
	}
	return nil
}

func (f *Field) parseString(text string) (string, error) {
	switch {
	case text == "":
		return "", nil
	case f.Name == visibilityField:
		return parseVisibility(text, f.Choices)
	case f.Kind == Choice:
		return profile.ParseChoice(text, f.Choices)
	case f.holdsSlugs():
		return text, checkSlug(text)
	case f.Name == defaultLevelField:
		return strings.ToLower(text), checkWord(text)
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

func parseVisibility(text string, choices []string) (string, error) {
	listed, err := profile.ParseBool(text)
	switch word := strings.ToLower(text); {
	case listed, word == "show", word == "visible":
		return "list", nil
	case err == nil, word == "hidden":
		return "hide", nil
	}
	return profile.ParseChoice(text, choices)
}

func (f *Field) parseList(text string) ([]string, error) {
	var list []string
	if f.Name == modalitiesField {
		list = []string{"text"}
	}
	if f.holdsSlugs() && strings.EqualFold(text, "none") {
		return nil, nil
	}
	for _, typed := range f.split(text) {
		member, err := f.parseMember(typed)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(list, member) {
			list = append(list, member)
		}
	}
	return list, nil
}

// split also reads Codex's own lists of objects, and slugs that hold a space.
func (f *Field) split(text string) (members []string) {
	if objects, ok := (object{"list": []byte(text)}).list("list"); ok && strings.Contains(text, "{") {
		return objects
	}
	for part := range strings.SplitSeq(text, ",") {
		words := profile.SplitList(part)
		if f.holdsSlugs() && slices.ContainsFunc(words, func(word string) bool { return checkSlug(word) != nil }) {
			words = []string{strings.Join(words, " ")}
		}
		members = append(members, words...)
	}
	return members
}

func (f *Field) parseMember(text string) (string, error) {
	switch {
	case f.Choices != nil:
		return profile.ParseChoice(text, f.Choices)
	case f.holdsSlugs():
		return text, checkSlug(text)
	}
	return strings.ToLower(text), checkWord(text)
}

func checkWord(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		return fmt.Errorf("%q is not a single word", text)
	}
	return nil
}

func checkSlug(slug string) error {
	if gateway, id, _ := strings.Cut(slug, "/"); slug != ActiveSlug && (gateway == "" || CheckID(id) != nil) {
		return fmt.Errorf("%q is not of the form GATEWAY/MODEL", slug)
	}
	return nil
}

// CheckID refuses text that cannot be a gateway's id for a model.
func CheckID(id string) error {
	if id == "" || len(id) > 300 || id != strings.TrimSpace(id) || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return errors.New("a model id is one line of 1 to 300 bytes, with no space at either end")
	}
	return nil
}

func (f *Field) parseNumber(text string) (int, error) {
	if f.Kind == Percent {
		percent, err := strconv.Atoi(strings.TrimRight(text, " %"))
		if err != nil || percent < 1 || percent > 100 {
			return 0, fmt.Errorf("%q is not a whole percentage from 1 to 100", text)
		}
		return percent, nil
	}
	return parseAtLeast(text, f.fewest)
}

func parseAtLeast(text string, fewest int) (int, error) {
	count, err := profile.ParseCount(text)
	if err == nil && count < fewest {
		return 0, fmt.Errorf("%d is too few; the least is %d", count, fewest)
	}
	return count, err
}

func parsePrice(text string) (*float64, error) {
	switch strings.ToLower(text) {
	case "", "unknown":
		return nil, nil
	case "free":
		return new(0.0), nil
	}
	price, err := strconv.ParseFloat(strings.Trim(text, "$ "), 64)
	if err != nil || math.IsNaN(price) || price < 0 || price > highestPrice {
		return nil, fmt.Errorf("%q is not a price in US dollars for a million tokens, such as 0.28", text)
	}
	return &price, nil
}

// formatPrice rounds away the noise of scaling a price per token.
func formatPrice(price float64) string {
	return strconv.FormatFloat(math.Round(price*1e9)/1e9, 'f', -1, 64)
}

var truncationNoise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`mode|limit|tokens|bytes|[{}":=]`)
})

// parseTruncation reads "10k tokens", "bytes:40000" and Codex's own JSON form.
func parseTruncation(text string) (Truncation, error) {
	policy := Truncation{Mode: "tokens"}
	if text = strings.ToLower(text); strings.Contains(text, "bytes") {
		policy.Mode = "bytes"
	}
	var err error
	policy.Limit, err = parseAtLeast(strings.Trim(truncationNoise().ReplaceAllString(text, ""), ", "), 1)
	return policy, err
}
