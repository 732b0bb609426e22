package splice

import (
	"fmt"
	"maps"
	"strings"
)

// Table is a decoded document. It is untyped because the file belongs to
// another program, whose other keys must be compared but not understood.
type Table map[string]any

// Get returns the value at key, or nil.
func (t Table) Get(key Key) any {
	var value any = map[string]any(t)
	for _, part := range key {
		table, _ := value.(map[string]any)
		value = table[part]
	}
	return value
}

// Text returns the string at key, or "".
func (t Table) Text(key Key) string {
	text, _ := t.Get(key).(string)
	return text
}

// EqualExcept reports whether two tables agree on everything but the keys.
func (t Table) EqualExcept(other Table, keys ...Key) bool {
	for _, key := range keys {
		t, other = t.Without(key), other.Without(key)
	}
	// Compared as text, in which NaN equals itself.
	return fmt.Sprintf("%#v", t) == fmt.Sprintf("%#v", other)
}

// Without returns a copy that lacks key, and any parent that this leaves empty.
func (t Table) Without(key Key) Table {
	t = maps.Clone(t)
	if len(key) > 1 {
		inner, isTable := t[key[0]].(map[string]any)
		if !isTable {
			return t
		}
		if inner = Table(inner).Without(key[1:]); len(inner) > 0 {
			t[key[0]] = inner
			return t
		}
	}
	delete(t, key[0])
	return t
}

// Format spells a string, a list of strings or an integer as a TOML value.
func Format(value any) string {
	switch value := value.(type) {
	case string:
		return quote(value)
	case []any:
		parts := make([]string, len(value))
		for i, element := range value {
			parts[i] = Format(element)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return fmt.Sprint(value)
	}
}

func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
