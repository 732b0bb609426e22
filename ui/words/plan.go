package words

import (
	"cmp"
	"slices"
	"time"

	"patchbay/proxy/record"
	"patchbay/ui/i18n"
)

// CurrentLimits drops the limits that have been reset since the plan reported them.
func CurrentLimits(limits []record.Limit, now time.Time) []record.Limit {
	return slices.DeleteFunc(slices.Clone(limits), func(l record.Limit) bool { return !l.ResetsAt.IsZero() && l.ResetsAt.Before(now) })
}

// LimitPeriod names a limit after its period.
func LimitPeriod(l record.Limit) string {
	const hour, day = 60, 24 * 60
	switch {
	case l.Minutes >= 2*day:
		return i18n.T("%d-day limit", (l.Minutes+day/2)/day)
	case l.Minutes >= hour:
		return i18n.T("%d-hour limit", (l.Minutes+hour/2)/hour)
	}
	return i18n.T("Limit")
}

// LimitUse says how much of a limit is used, and until when.
func LimitUse(l record.Limit, now time.Time) string {
	if l.ResetsAt.IsZero() {
		return i18n.T("%d%% used", int(l.UsedPercent))
	}
	layout := "15:04"
	if l.ResetsAt.Sub(now) > 20*time.Hour {
		layout = "2006-01-02 15:04"
	}
	return i18n.T("%d%% used, resets %s", int(l.UsedPercent), l.ResetsAt.Local().Format(layout))
}

// WithLimit adds to a gateway's name the limit that is nearest to its end, if it has any.
func WithLimit(gateway string, limits []record.Limit, now time.Time) string {
	if limits = CurrentLimits(limits, now); len(limits) == 0 {
		return gateway
	}
	fullest := slices.MaxFunc(limits, func(a, b record.Limit) int {
		return cmp.Or(cmp.Compare(a.UsedPercent, b.UsedPercent), a.ResetsAt.Compare(b.ResetsAt))
	})
	return gateway + " (" + LimitUse(fullest, now) + ")"
}
