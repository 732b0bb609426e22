package window

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
	"patchbay/ui/window/kit"
)

// absent stands in a table for a figure that is not known.
const absent = "–"

// Messages are shared with the command line, and may offer its way beside the window's.
var terminalWay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("( in (the|Patchbay's) window)?,? or (with|run) (`patchbay [^`]*`|--[a-z-]+)")
})

// sentence readies a message for the window. It gets a capital, unless its first word is a name such as a path or a field.
func sentence(text string) string {
	text = terminalWay().ReplaceAllString(text, "")
	for strings.Count(text, "`") >= 2 { // commands are marked for a terminal
		text = strings.Replace(strings.Replace(text, "`", "“", 1), "`", "”", 1)
	}
	word, _, _ := strings.Cut(text, " ")
	if text == "" || strings.ContainsAny(word, "/_.:-") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// problemOf splits an error into the field that it is about, if any, and what to say there.
func problemOf(err error) (field, text string) {
	if err == nil {
		return "", ""
	}
	if invalid, ok := errors.AsType[*settings.FieldError](err); ok {
		if text = sentence(invalid.Err.Error()); len(invalid.Within) > 0 {
			text = strings.Join(invalid.Within, " ") + ": " + invalid.Err.Error()
		}
		return invalid.Field, text
	}
	return "", sentence(err.Error())
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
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
		return fmt.Sprintf("%d ms", max(1, d.Milliseconds()))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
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

// whereabouts goes under a model's name, and so does not repeat it.
func whereabouts(m *catalog.Model) string {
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
		if cents := fmt.Sprintf("%.2f", rounded); rounded == 0 || rounded >= 0.01 {
			return "$" + strings.TrimSuffix(cents, ".00")
		}
		return "$" + strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return dollars(*p.Input) + " / " + dollars(*p.Output)
}

func faultText(fault record.Fault) string {
	switch fault {
	case record.BadKey:
		return "Key problem"
	case record.Quota:
		return "Out of quota"
	case record.RateLimit:
		return "Rate limited"
	case record.Outage:
		return "Unreachable"
	case record.Overflow:
		return "Too long"
	case record.Refused:
		return "Refused"
	}
	return "Failed"
}

// options shows each value as it is written, since the CLI and the docs use those words.
func options(values []string) []kit.Option {
	all := make([]kit.Option, len(values))
	for i, value := range values {
		all[i] = kit.Option{Value: value, Label: value}
	}
	return all
}
