package catalog

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// object is a JSON object from a gateway. No two gateways agree on names or
// types, so members are looked up by path, and one of the wrong type is absent.
type object map[string]jsontext.Value

func decode[T any](raw []byte) (value T, ok bool) {
	if len(raw) == 0 || string(raw) == "null" {
		return value, false
	}
	var decoded T
	if json.Unmarshal(raw, &decoded, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return value, false
	}
	return decoded, true
}

// at follows a path such as "meta.n_ctx".
func (o object) at(path string) jsontext.Value {
	name, rest, nested := strings.Cut(path, ".")
	if !nested || o[name].Kind() != '{' {
		return o[path]
	}
	inner, _ := decode[object](o[name])
	return inner.at(rest)
}

// text returns the first of the paths that holds a string, number or boolean.
func (o object) text(paths ...string) string {
	for _, path := range paths {
		if text := scalar(o.at(path)); text != "" {
			return text
		}
	}
	return ""
}

// count returns the first of the paths that holds a positive number, or "".
func (o object) count(paths ...string) string {
	for _, path := range paths {
		if number, err := strconv.ParseFloat(o.text(path), 64); err == nil && number >= 1 && number <= profile.LargestCount {
			return strconv.Itoa(int(number))
		}
	}
	return ""
}

// list returns the first of the paths that holds an array. Members that are
// objects, as Codex's reasoning levels and tiers are, give their effort or id.
func (o object) list(paths ...string) (members []string, found bool) {
	for _, path := range paths {
		array, ok := decode[[]jsontext.Value](o.at(path))
		for _, raw := range array {
			if raw.Kind() == '{' {
				inner, _ := decode[object](raw)
				members = append(members, inner.text("effort", "id"))
			} else {
				members = append(members, scalar(raw))
			}
		}
		if ok {
			return members, true
		}
	}
	return nil, false
}

func scalar(raw jsontext.Value) string {
	switch raw.Kind() {
	case '"':
		text, _ := decode[string](raw)
		return text
	case '0', 't', 'f':
		return string(raw)
	}
	return ""
}

// cleanText makes a gateway's text one line that is safe in a terminal.
func cleanText(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
