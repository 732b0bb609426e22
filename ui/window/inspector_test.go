package window

import (
	"net/http"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

// openLatestRequest waits on the Activity page until there are so many requests, and opens the last.
func (u *user) openLatestRequest(count int) {
	u.Helper()
	u.until("the request to end", func() bool {
		requests := u.data.live.Requests
		return len(requests) == count && requests[count-1].State != record.Running
	})
	u.clickText(u.data.live.Requests[count-1].Model)
}

func TestTheInspectorShowsEachAttemptAndItsBodies(t *testing.T) {
	u := newUser(t)
	main := u.addGateway("main", &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Quota()})})
	spare := u.addGateway("spare", &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{
		Text: "pear", Header: http.Header{"X-Request-Id": {"req-77"}}, Usage: &proxytest.Usage{Input: 1_000_000, Cached: 250_000, Output: 10},
	})})
	u.must(u.install.Editor.SetModel(t.Context(), "main/coder", map[string]string{"fallback": "spare/coder"}))
	u.must(u.install.Editor.SetModel(t.Context(), "spare/coder", map[string]string{"prices": "2/8", "cached_price": "2"}))
	u.must(u.install.Editor.Set(t.Context(), "capture", "on"))
	u.startService()
	u.launch().send("patchbay")
	u.click("Activity")
	u.openLatestRequest(1)
	u.sees("In place of | main/coder", "1. main/coder | Out of quota | URL | "+main.URL, "2. spare/coder | Done | URL | "+spare.URL,
		"HTTP status | 200 | Request id | req-77", "1,000,000 in (250,000 cached)", "Cost | $2.00")

	clipboard := u.toolkit.Clipboard()
	u.click("Copy as curl")
	if command := clipboard.Content(); !strings.Contains(command, spare.URL) || !strings.Contains(command, `"$API_KEY"`) || strings.Contains(command, testKey) {
		t.Errorf("the command is %s", command)
	}
	u.click("Show bodies")
	u.sees("Sent to the gateway (2)", `"model": "coder"`)
	u.fill("Search", "HELLO")
	u.sees("1 of 1")
	u.choose("Body", "Gateway's answer (2)")
	u.sees("No match")
	u.click("Copy")
	if body := clipboard.Content(); !strings.Contains(body, "pear") {
		t.Errorf("the body is %s", body)
	}
	u.press(fyne.KeyEscape)
	u.click("Usage")
	u.sees("Compare models", "main/coder | 1 request  ·  unknown tokens | – | – | – | 1 | 0 |", "| 25% | 0 | 0 | $2.00")
}

func TestPromptsAreShownWithTheirLineBreaks(t *testing.T) {
	const body = "{\n  \"text\": \"say \\\"a\\\\nb\\\"\\nthen stop\"\n}"
	if got, want := unescapeStrings(body), "{\n  \"text\": \"say \"a\\nb\"\n    then stop\"\n}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheInspectorSaysWhyTheCacheMissed(t *testing.T) {
	u := newUser(t)
	u.addGateway("one", &proxytest.Gateway{})
	miss := &record.CacheMiss{Part: record.ToolsChanged, Index: 3, Count: 9, Name: "view_image"}
	u.launch().show(u.inspector(record.Record{ID: 7, State: record.Completed, CacheMiss: miss}, u.home()))
	u.sees("Cache miss | The prompt first differed at tool 3 (there were 9)  ·  view_image")
}
