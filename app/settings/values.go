package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errNotTable = errors.New("expected a table of names and values")

// Values holds fields as the text that a person would type for them. In the
// file they may also be TOML numbers, booleans or lists.
type Values map[string]string

// UnmarshalTOML implements toml.Unmarshaler.
func (v *Values) UnmarshalTOML(data any) (err error) {
	*v, err = tableAsText(data, plainText)
	return err
}

func plainText(value any) (string, error) {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case map[string]any, []map[string]any:
		return "", errors.New("expected a value, not a table; a model id with a dot needs quotes")
	case []any:
		parts := make([]string, len(value))
		for i, member := range value {
			var err error
			if parts[i], err = plainText(member); err != nil {
				return "", err
			}
		}
		return strings.Join(parts, ","), nil
	}
	return fmt.Sprint(value), nil
}

// Body holds extra fields for request bodies. A value is JSON, or else stands
// for a string.
type Body map[string]string

// UnmarshalTOML implements toml.Unmarshaler.
func (b *Body) UnmarshalTOML(data any) (err error) {
	*b, err = tableAsText(data, func(value any) (string, error) {
		if text, ok := value.(string); ok {
			return text, nil
		}
		raw, err := json.Marshal(value, json.Deterministic(true))
		return string(raw), err
	})
	return err
}

// JSON returns the fields as they are sent.
func (b Body) JSON() map[string]jsontext.Value {
	fields := make(map[string]jsontext.Value, len(b))
	for name, text := range b {
		value := jsontext.Value(text)
		if !value.IsValid() {
			value, _ = jsontext.AppendQuote(nil, text) // Invalid UTF-8 is replaced.
		}
		fields[name] = value
	}
	return fields
}

func tableAsText(data any, text func(any) (string, error)) (map[string]string, error) {
	table, ok := data.(map[string]any)
	if !ok {
		return nil, errNotTable
	}
	fields := make(map[string]string, len(table))
	for name, value := range table {
		var err error
		if fields[name], err = text(value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return fields, nil
}

// Duration is a time.Duration that reads "90s", "5 min" or a bare number of
// seconds.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(typed []byte) error {
	text := strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m", "min", "m",
		"seconds", "s", "second", "s", "sec", "s").Replace(strings.ToLower(string(typed)))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time such as 90s, 15m or 1h", typed)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// WaitLimit is a Duration that may also be "off", which is negative. Zero stands
// for the default, so a limit of no time at all is stored as "off".
type WaitLimit time.Duration

const waitOff WaitLimit = -1

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *WaitLimit) UnmarshalText(typed []byte) error {
	var limit Duration
	if !slices.Contains([]string{"off", "none", "no", "false"}, strings.ToLower(strings.TrimSpace(string(typed)))) {
		if err := limit.UnmarshalText(typed); err != nil {
			return fmt.Errorf("%w, or off", err)
		}
	}
	*w = cmp.Or(WaitLimit(limit), waitOff)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (w WaitLimit) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

func (w WaitLimit) String() string {
	switch {
	case w < 0:
		return "off"
	case w == 0:
		return ""
	}
	return Duration(w).String()
}
