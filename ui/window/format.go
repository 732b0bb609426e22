package window

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// absent stands in a table for a figure that is not known.
const absent = "–"

// problemOf splits an error into the field that it is about, if any, and what to say there.
func problemOf(err error) (field, text string) {
	if err == nil {
		return "", ""
	}
	if invalid, ok := errors.AsType[*settings.FieldError](err); ok {
		text = words.WithAdvice(invalid.Err.Error(), remedy.Of(err))
		if len(invalid.Within) > 0 {
			text = strings.Join(invalid.Within, " ") + ": " + i18n.Message(invalid.Err.Error())
		}
		return invalid.Field, text
	}
	return "", words.Error(err)
}

func modelsText(n int) string { return i18n.Count(n, "%s model", "%s models") }

// The layouts of dates are translated like any other words.
func dayText(t time.Time) string    { return t.Local().Format(i18n.T("Jan 2")) }
func momentText(t time.Time) string { return t.Local().Format(i18n.T("Jan 2, 15:04:05")) }

func shortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(os.PathSeparator)) {
		return "~" + path[len(home):]
	}
	return path
}

// joined puts dots between the parts that are not empty.
func joined(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "  ·  ")
}

func durationText(d time.Duration) string {
	switch {
	case d <= 0:
		return absent
	case d < time.Second:
		return i18n.T("%d ms", max(1, d.Milliseconds()))
	case d < time.Minute:
		return i18n.T("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// windowText writes a context window as vendors do: 131072 and 128000 are both 128k.
func windowText(m *catalog.Model) string {
	tokens, known := m.Window()
	size := float64(tokens) / 1000
	if tokens%1000 != 0 && tokens%1024 == 0 {
		size = float64(tokens) / 1024
	}
	text := fmt.Sprintf("%.0fk", size)
	if size >= 1000 {
		text = strings.TrimSuffix(fmt.Sprintf("%.1f", size/1000), ".0") + "M"
	}
	if !known {
		text += "?"
	}
	return text
}

// windowTone is amber for a window that was guessed or is in doubt.
func windowTone(m *catalog.Model, usual kit.Tone) kit.Tone {
	if _, known := m.Window(); !known {
		return kit.Warn
	}
	return usual
}

// modelDetail goes under a model's name, and so does not repeat it.
func modelDetail(m *catalog.Model) string {
	if m.DisplayName == m.ID {
		return m.Gateway
	}
	return joined(m.Gateway, m.ID)
}

func priceText(p catalog.Prices) string {
	if p.Input == nil || p.Output == nil {
		return absent
	}
	dollars := func(price float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(price, 'g', 3, 64), 64)
		cents := fmt.Sprintf("%.2f", rounded)
		if rounded == 0 || rounded >= 0.01 {
			return "$" + strings.TrimSuffix(cents, ".00")
		}
		return "$" + strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return dollars(*p.Input) + " / " + dollars(*p.Output)
}

// options shows each value as it is written, since the CLI and the docs use those words.
func options(values []string) []kit.Option {
	all := make([]kit.Option, len(values))
	for i, value := range values {
		all[i] = kit.Option{Value: value, Label: value}
	}
	return all
}
