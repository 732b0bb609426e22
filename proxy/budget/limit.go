// Package budget counts what has been spent, and compares that with the user's limits.
package budget

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Period is the stretch of the local calendar that a limit holds for.
type Period string

// The periods. A week starts on Monday.
const (
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Start returns when the period that holds now began.
func (p Period) Start(now time.Time) time.Time {
	year, month, day := now.Date()
	switch p {
	case Week:
		day -= (int(now.Weekday()) + 6) % 7
	case Month:
		day = 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, now.Location())
}

// Limit is an amount for each period. The zero value is no limit.
type Limit struct {
	Amount   float64
	InTokens bool // otherwise in US dollars
	Period   Period
}

// largestAmount keeps every whole amount exact in a float64.
const largestAmount = 1e15

var limitForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\$)?\s*([1-9]\d{0,2}(?:[,_]\d{3})+(?:\.\d+)?|\d*\.?\d+)\s*([kmb])?\s*(tokens?|\$|usd|dollars?)?\s*(?:/|per |a )\s*(day|week|month|d|w|mo)$`)
})

// Parse reads a limit as people type it, such as "5/day", "$0.50 per week" or "2M tokens/month". Nothing and "off" are no limit.
func Parse(typed string) (Limit, error) {
	text := strings.ToLower(strings.Join(strings.Fields(typed), " "))
	if text == "" || text == "off" || text == "none" {
		return Limit{}, nil
	}
	match := limitForm().FindStringSubmatch(text)
	if match == nil {
		return Limit{}, fmt.Errorf("%.60q is not a budget; give dollars or tokens for a day, week or month, such as 5/day or \"2M tokens/month\", or off", typed)
	}
	sign, number, scale, unit, period := match[1], match[2], match[3], match[4], match[5]
	amount, _ := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(number), 64) // Too large a number is refused below.
	limit := Limit{
		Amount:   amount * map[string]float64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9}[scale],
		InTokens: strings.HasPrefix(unit, "token"),
		Period:   map[byte]Period{'d': Day, 'w': Week, 'm': Month}[period[0]],
	}
	if limit.InTokens {
		limit.Amount = math.Round(limit.Amount)
	}
	switch {
	case limit.InTokens && sign != "", scale != "" && unit == "" && sign == "":
		return Limit{}, fmt.Errorf("%q could mean dollars or tokens; write it like $2k/month or \"2M tokens/month\"", typed)
	case limit.Amount == 0:
		return Limit{}, errors.New("a budget must be more than nothing; off removes it")
	case limit.Amount > largestAmount:
		return Limit{}, errors.New("that budget is too large to count; off removes it")
	}
	return limit, nil
}

// IsZero reports whether there is no limit.
func (l Limit) IsZero() bool { return l.Amount == 0 }

// InDollars reports whether there is a limit that only priced models can be held to.
func (l Limit) InDollars() bool { return !l.IsZero() && !l.InTokens }

// String returns the limit as Parse reads it, in a form that is safe to paste into a shell's quotes.
func (l Limit) String() string {
	if l.IsZero() {
		return ""
	}
	amount, unit := l.Amount, ""
	if l.InTokens {
		unit = " tokens"
		for _, scale := range []string{"k", "M", "B"} {
			if math.Mod(amount, 1000) == 0 {
				amount, unit = amount/1000, scale+" tokens"
			}
		}
	}
	return strconv.FormatFloat(amount, 'f', -1, 64) + unit + "/" + string(l.Period)
}

// Display returns the limit for a person to read.
func (l Limit) Display() string {
	if l.InDollars() {
		return "$" + l.String()
	}
	return l.String()
}

// MarshalText writes the limit as String does.
func (l Limit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads the limit as Parse does.
func (l *Limit) UnmarshalText(text []byte) (err error) {
	*l, err = Parse(string(text))
	return err
}
