package window

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"patchbay/app/usage"
	"patchbay/proxy/proxytest"
)

func TestActivityAndUsageFollowRequestsLive(t *testing.T) {
	u := newUser(t)
	hold := make(chan struct{})
	u.addGateway("one", &proxytest.Gateway{Script: proxytest.InOrder(
		proxytest.Reply{Text: "hi", Hold: hold, Usage: &proxytest.Usage{Input: 4000, Cached: 3000, Output: 200}},
		proxytest.Reply{Error: &proxytest.Error{Message: "the moon is in the wrong phase"}},
		proxytest.Reply{Text: "hi", Usage: &proxytest.Usage{Input: 1_000_000}})})
	u.startService()
	u.launch().click("Activity")
	u.sees("No requests yet")
	go u.send("patchbay")
	u.sees("Running")
	close(hold)
	u.sees("Done", "75%")
	u.send("patchbay")
	u.click("Problems")
	u.seesNo("Done")
	u.clickText("Refused")
	u.sees("the moon is in the wrong phase")
	u.click("Back", "Copy diagnostics")
	u.sees("Diagnostics copied")
	if report := u.toolkit.Clipboard().Content(); !strings.Contains(report, "one") || strings.Contains(report, testKey) {
		t.Errorf("the diagnostics are:\n%s", report)
	}

	u.click("Usage")
	u.sees("Estimated cost | unknown", "Tokens | 4.2k", "1 failed")
	u.click("Cost")
	u.sees("The cost is unknown")
	u.must(u.install.Editor.SetModel(t.Context(), "one/coder", map[string]string{"prices": "2/8"}))
	u.must(u.install.Editor.Set(t.Context(), "capture", "on"))
	u.until("the proxy to follow", func() bool { return !u.data.live.Status.CaptureUntil.IsZero() })
	u.send("patchbay")
	u.sees("Estimated cost | $2.00+", "1 unpriced")
	u.click("Copy CSV")
	if !strings.Contains(u.toolkit.Clipboard().Content(), ",one,coder,3,1,1004000,") {
		t.Errorf("the CSV is:\n%s", u.toolkit.Clipboard().Content())
	}
	u.click("Activity", "Turn off")
	u.seesNo("Capture is on")
}

func BenchmarkUsagePage(b *testing.B) {
	u := newUser(b)
	u.addGateway("big", manyModels(20))
	const days, total = 90, 500_000
	models := u.install.Store.State().Catalog.Models()
	for n := 0; n < total; n += 500 { // a recorder drops what it cannot queue
		recordDay(u.install.Home.UsageFolder(), models, n*days/total, 500)
	}
	if report, _ := usage.Read(u.install.Home.UsageFolder(), time.Time{}); report.Total.Requests != total {
		b.Fatalf("recorded %d requests", report.Total.Requests)
	}
	u.launch().idle()
	for b.Loop() {
		u.click("Usage", fmt.Sprint(days, " days"))
		u.sees("500,000")
	}
}
