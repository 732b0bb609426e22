package scenario

import (
	"fmt"
	"testing"

	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/search"
)

const searchTool = `{"type":"web_search"}`

var searching = proxytest.Call{Name: "web_search", Arguments: `{"query":"herons"}`}

func withSearch(t *testing.T, r *rig, status int) *proxytest.Search {
	service := proxytest.StartSearch(t, &proxytest.Search{Status: status, Pages: []proxytest.Page{{Title: "Herons", URL: "https://example.com/h", Snippet: "They wade."}}})
	r.config.Search = &search.Client{Provider: "searxng", URL: service.URL}
	return service
}

func TestSearchGivesOneAnswerAndStaysInTheThread(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		usage := &proxytest.Usage{Input: 100, Output: 10}
		r := up.playing(t, proxytest.Reply{Reasoning: "Look.", Text: "Looking. ", Calls: []proxytest.Call{searching, searching}, Usage: usage}, proxytest.Reply{Text: "They wade.", Usage: usage})
		service := withSearch(t, r, 0)
		req := thread(`{"type":"web_search_preview"}`).with(`"reasoning":{"effort":"low"}`)
		got := r.complete(req)
		wantEqual(t, "text", got.textOf("message"), "Looking. They wade.")
		wantEqual(t, "usage", got.Usage.Total, 220)
		wantEqual(t, "calls for the client", callList(got), "")
		place := 2
		if up.wire == profile.Gemini {
			place++ // The call's signature comes first.
		}
		wantIn(t, "search item", string(got.Output[place].raw), "web_search_call", "herons")
		wantEqual(t, "queries", fmt.Sprint(service.Queries()), "[herons herons]")
		round := r.gateway.Last()

		req.extend(got, "")
		req.Input = append(req.Input, message("user", "More."))
		r.complete(req)
		wantIn(t, "results on the next turn", fmt.Sprint(r.gateway.Last().Results()), "https://example.com/h")
		wantEqual(t, "history", fmt.Sprint(r.gateway.Last().Messages[:len(round.Messages)]), fmt.Sprint(round.Messages))
	})
}

func TestSearchBesideAClientCall(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Calls: []proxytest.Call{searching, {Name: "shell", Arguments: "{}"}}}, proxytest.Reply{Text: "ok"})
		withSearch(t, r, 0)
		req := thread(searchTool + "," + function("shell"))
		got := r.complete(req)
		wantEqual(t, "calls", callList(got), "shell({})")
		req.extend(got, `"listing"`)
		r.complete(req)
		wantEqual(t, "roles", roles(r.gateway.Last()), "user assistant tool tool")
		wantIn(t, "results", fmt.Sprint(r.gateway.Last().Results()), "listing", "They wade.")
	})
}

func TestFailedSearchIsToldToTheModel(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Calls: []proxytest.Call{searching}}, proxytest.Reply{Text: "Sorry."})
	withSearch(t, r, 500)
	wantIn(t, "item", string(r.complete(thread(searchTool)).Output[0].raw), `"failed"`)
	wantIn(t, "result", r.gateway.Last().Results()[0], "The search failed")
}

func TestSearchRoundsAreBounded(t *testing.T) {
	for stubborn, status := range map[bool]string{false: "completed", true: "failed"} {
		r := chatWire.rig(t, func(in *proxytest.Request) proxytest.Reply {
			if stubborn || len(in.Tools) > 0 {
				return proxytest.Reply{Calls: []proxytest.Call{searching}}
			}
			return proxytest.Reply{Text: "Enough."}
		})
		service := withSearch(t, r, 0)
		wantEqual(t, "status", r.ask(thread(searchTool)).Status, status)
		wantEqual(t, "searches", len(service.Queries()), 5)
	}
}

func TestGatewaysOwnSearchIsKept(t *testing.T) {
	r := fullWire.playing(t, proxytest.Reply{Text: "ok"})
	withSearch(t, r, 0)
	r.complete(thread(searchTool))
	wantEqual(t, "tools", r.gateway.Last().Field("tools"), "["+searchTool+"]")
}

func TestSearchRoundsDoNotMakeCodexCompact(t *testing.T) {
	usage := &proxytest.Usage{Input: 60000, Output: 10}
	r := chatWire.playing(t, proxytest.Reply{Calls: []proxytest.Call{searching}, Usage: usage}, proxytest.Reply{Text: "They wade.", Usage: usage})
	r.edit(catalog.Edits{"context_window": "128000"})
	withSearch(t, r, 0)
	events := rawEvents(t, r, `{"model":"patchbay","input":"hi","stream":true,"tools":[`+searchTool+`]}`, "X-Codex-Turn-Metadata", "{}")
	wantIn(t, "usage", string(events[len(events)-1]["response"]), `"input_tokens":120000`, `"total_tokens":60010`)
}
