package words

import (
	"testing"
	"time"

	"patchbay/proxy/record"
	"patchbay/ui/i18n"
)

func TestAGatewaysLabelHasItsFullestCurrentLimit(t *testing.T) {
	i18n.Use("en")
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.Local)
	limits := []record.Limit{{UsedPercent: 100, ResetsAt: now.Add(time.Hour)}, {UsedPercent: 7.5, ResetsAt: now.Add(72 * time.Hour)}}
	for later, want := range map[time.Duration]string{
		0: "plan (100% used, resets 13:00)", 2 * time.Hour: "plan (7% used, resets 2026-03-04 12:00)", 99 * time.Hour: "plan",
	} {
		if got := WithLimit("plan", limits, now.Add(later)); got != want {
			t.Errorf("after %s: got %q, want %q", later, got, want)
		}
	}
}
