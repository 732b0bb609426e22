package tray

import (
	"slices"
	"strings"
	"testing"
	"time"

	"patchbay/app"
	"patchbay/app/activity"
	"patchbay/app/codexconfig"
	"patchbay/app/editor"
	"patchbay/app/health"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

func TestRowsStayInPlaceWhateverHappens(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	install := app.New(settings.Home(t.TempDir()))
	g := settings.Gateway{Name: "one", URL: proxytest.Start(t, &proxytest.Gateway{}).URL}
	if _, err := install.Editor.AddGateway(t.Context(), g, editor.Secrets{}); err != nil {
		t.Fatal(err)
	}
	rows := func(status health.Status) (labels []string) {
		status.Active = "one/coder"
		for _, it := range new(tray).view(facts{state: install.Store.State(), status: status}).items {
			if !it.hidden {
				labels = append(labels, it.label)
			}
		}
		return labels
	}
	calm := rows(health.Status{})
	pinned := activity.Thread{Project: "/code/shop", Model: "two/big", Requested: "two/big", At: time.Now()}
	for want, status := range map[string]health.Status{
		"⚠ No quota is left at one: Switch…": {Problems: []health.Problem{{Kind: health.QuotaProblem, Gateway: "one", Remedy: remedy.Remedy{Action: remedy.SwitchGateway}}}},
		"Waiting for one (Rate limited)":     {Summary: activity.Summary{Streams: 1, Waiting: []record.Wait{{Gateway: "one", Fault: record.RateLimit}}}},
		"Fallback serving: two/big":          {Summary: activity.Summary{Fallback: &activity.Fallback{Serving: "two/big"}}},
		"1 thread uses two/big":              {Summary: activity.Summary{Threads: []activity.Thread{pinned}}},
		"Unpin Codex from two/big":           {Codex: codexconfig.Status{Configured: true, Pinned: "two/big"}},
	} {
		got := rows(status)
		if !strings.Contains(strings.Join(got, "\n"), want) || len(got) != len(calm) || slices.Index(got, "one") != slices.Index(calm, "one") {
			t.Errorf("with %q the rows are %q, and otherwise %q", want, got, calm)
		}
	}
}
