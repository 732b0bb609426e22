package usage

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"patchbay/proxy/record"
)

// Unknown stands for a figure that no gateway reported or no price covers.
const Unknown = "unknown"

// Totals sum some requests. One that went to two models counts once for each.
type Totals struct {
	Requests  int
	Failed    int
	Metered   int          // requests whose tokens were counted
	Unmetered int          // requests that were served with no such report
	Priced    int          // metered requests whose model had prices
	Estimated int          // metered requests whose tokens Patchbay estimated
	Tokens    record.Usage // of the metered requests

	FailedAttempts int // also those after which the same model answered
	Repairs        int

	nanodollars   int64
	firstTokens   int // requests in firstTokenSum
	firstTokenSum time.Duration
	timedOutput   int64 // tokens written in the time of writing
	writing       time.Duration
}

func (t *Totals) add(other Totals) {
	t.Requests += other.Requests
	t.Failed += other.Failed
	t.Metered += other.Metered
	t.Unmetered += other.Unmetered
	t.Priced += other.Priced
	t.Tokens.Add(other.Tokens)
	t.nanodollars += other.nanodollars
	t.Estimated += other.Estimated
	t.FailedAttempts += other.FailedAttempts
	t.Repairs += other.Repairs
	t.firstTokens += other.firstTokens
	t.firstTokenSum += other.firstTokenSum
	t.timedOutput += other.timedOutput
	t.writing += other.writing
}

// FirstToken is the mean time from sending a request to its first token.
func (t Totals) FirstToken() (mean time.Duration, known bool) {
	return t.firstTokenSum / time.Duration(max(1, t.firstTokens)), t.firstTokens > 0
}

// Speed is output tokens a second, from the first token on.
func (t Totals) Speed() (perSecond float64, known bool) {
	if t.writing == 0 {
		return 0, false
	}
	return float64(t.timedOutput) / t.writing.Seconds(), true
}

// Unpriced is the number of served requests that Cost leaves out.
func (t Totals) Unpriced() int { return t.Metered + t.Unmetered - t.Priced }

// TokensKnown reports whether Tokens means anything. It is a lower bound if Unmetered is not zero.
func (t Totals) TokensKnown() bool { return t.Metered > 0 || t.Requests == 0 }

// Cost estimates US dollars spent. It is a lower bound if Unpriced is not zero.
func (t Totals) Cost() (dollars float64, known bool) {
	return float64(t.nanodollars) / 1e9, t.Priced > 0 || t.Requests == 0
}

// CacheShare is the part of the input, from 0 to 1, that was read from a cache.
func (t Totals) CacheShare() (share float64, known bool) {
	if t.Tokens.Input == 0 || t.Tokens.CacheUnknown {
		return 0, false
	}
	return float64(t.Tokens.Cached) / float64(t.Tokens.Input), true
}

// CountText shows one of the counts in Tokens, or a sum of them: "1.2M",
// "1.2M+" if some requests are missing from it, "~1.2M" if some are estimated, or Unknown.
func (t Totals) CountText(tokens int64) string {
	if !t.TokensKnown() {
		return Unknown
	}
	return t.estimateMark() + FormatTokens(tokens) + atLeast(t.Unmetered)
}

// TokensText shows input and output together, as CountText does.
func (t Totals) TokensText() string { return t.CountText(t.Tokens.Input + t.Tokens.Output) }

// CostText shows the cost, with the marks of CountText.
func (t Totals) CostText() string {
	dollars, known := t.Cost()
	if !known {
		return Unknown
	}
	return t.estimateMark() + FormatCost(dollars) + atLeast(t.Unpriced())
}

// CacheText shows the cache share as a percentage, or Unknown.
func (t Totals) CacheText() string {
	share, known := t.CacheShare()
	if !known {
		return Unknown
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

func (t Totals) estimateMark() string {
	if t.Estimated > 0 {
		return "~"
	}
	return ""
}

func atLeast(missing int) string {
	if missing > 0 {
		return "+"
	}
	return ""
}

// FormatTokens shortens a count: 950, 12.3k, 1.2M.
func FormatTokens(tokens int64) string {
	value, unit := float64(tokens), ""
	for _, larger := range []string{"k", "M", "B"} {
		if value >= 999.95 {
			value, unit = value/1000, larger
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + unit
}

// FormatCost shows US dollars, and never shows a cost as nothing.
func FormatCost(dollars float64) string {
	switch {
	case dollars > 0 && dollars < 0.0001:
		return "<$0.0001"
	case dollars > 0 && dollars < 0.01:
		return fmt.Sprintf("$%.4f", dollars)
	}
	return fmt.Sprintf("$%.2f", dollars)
}
