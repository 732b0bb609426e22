package tray

import (
	"strings"
	"testing"
	"time"

	"patchbay/app"
	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/settings"
	"patchbay/proxy/record"
)

func TestThePlansRowShowsItsUse(t *testing.T) {
	chosen := &settings.Settings{Gateways: []*settings.Gateway{{Name: "chatgpt", Preset: "chatgpt"}, {Name: "other"}}}
	limits := map[string][]record.Limit{"chatgpt": {{UsedPercent: 42, ResetsAt: time.Now().Add(time.Hour)}}}
	state := app.New(settings.Home(t.TempDir())).Store.StateOf(chosen)
	items := new(tray).gatewayItems(facts{state: state, status: health.Status{Summary: activity.Summary{Limits: limits}}})
	if !strings.HasPrefix(items[0].label, "chatgpt (42% used, resets ") || items[1].label != "other" {
		t.Errorf("the rows are %q and %q", items[0].label, items[1].label)
	}
}
