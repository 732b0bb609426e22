package scenario

import (
	"context"
	"fmt"
	"testing"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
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
		wantIn(t, "search item", string(got.Output[2].raw), "web_search_call", "herons")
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

func TestEachImageIsDescribedOnce(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r, eyes := start(proxytest.Reply{Text: "ok"}), &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Outage()}, proxytest.Reply{Text: "A red square."})}
		r.edit(catalog.Edits{"input_modalities": "text"}, chatWire.start(t, "eyes", eyes))
		r.config.VisionModel = "eyes/coder"
		journal := r.watch()
		r.complete(thread(function("shell"), call("a", "{}"), imageResult("a")))
		wantIn(t, "notes when the vision model is down", journal.notes(), "could not be described")
		for range 2 {
			r.complete(thread(function("shell"), call("a", "{}"), imageResult("a"), call("b", "{}"), imageResult("b")))
			wantIn(t, "result", r.gateway.Last().Results()[1], "A red square.")
		}
		wantEqual(t, "requests to the vision model", len(eyes.Requests()), 2)
		wantEqual(t, "image", fmt.Sprint(eyes.Last().Images()), "["+pixel+"]")
		wantEqual(t, "kind", journal.finished[0].Kind, record.Vision)
	})
}

func TestSearchRoundsDoNotMakeCodexCompact(t *testing.T) {
	usage := &proxytest.Usage{Input: 60000, Output: 10}
	r := chatWire.playing(t, proxytest.Reply{Calls: []proxytest.Call{searching}, Usage: usage}, proxytest.Reply{Text: "They wade.", Usage: usage})
	r.edit(catalog.Edits{"context_window": "128000"})
	withSearch(t, r, 0)
	events := rawEvents(t, r, `{"model":"patchbay","input":"hi","stream":true,"tools":[`+searchTool+`]}`, "X-Codex-Turn-Metadata", "{}")
	wantIn(t, "usage", string(events[len(events)-1]["response"]), `"input_tokens":120000`, `"total_tokens":60010`)
}

func TestVisionModelThatIsDownIsNotAskedForEveryImage(t *testing.T) {
	r, eyes := chatWire.playing(t, proxytest.Reply{Text: "ok"}), &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Outage()})}
	r.edit(catalog.Edits{"input_modalities": "text"}, chatWire.start(t, "eyes", eyes))
	r.config.VisionModel = "eyes/coder"
	var items []string
	for i := range 40 {
		items = append(items, fmt.Sprintf(`{"role":"user","content":[{"type":"input_image","image_url":"https://example.com/%d.png"}]}`, i))
	}
	r.complete(thread("", items...))
	if asked := len(eyes.Requests()); asked == 0 || asked > 4 {
		t.Errorf("the vision model was asked %d times", asked)
	}
}

func TestDescriptionOutlivesTheRequestThatBeganIt(t *testing.T) {
	asked := make(chan struct{}, 2)
	replies := proxytest.InOrder(proxytest.Reply{Break: proxytest.Stall}, proxytest.Reply{Text: "A red square."})
	r, eyes := chatWire.playing(t, proxytest.Reply{Text: "ok"}), &proxytest.Gateway{Script: func(in *proxytest.Request) proxytest.Reply {
		defer func() { asked <- struct{}{} }()
		return replies(in)
	}}
	r.edit(catalog.Edits{"input_modalities": "text"}, chatWire.start(t, "eyes", eyes))
	r.config.VisionModel = "eyes/coder"
	req := thread(function("shell"), call("a", "{}"), imageResult("a"))
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go func() { _, _ = r.post(ctx, "/responses", req) }()
	<-asked
	time.AfterFunc(50*time.Millisecond, hangUp) // by when the second request is waiting for the same description
	r.complete(req)
	wantIn(t, "result", r.gateway.Last().Results()[0], "A red square.")
}
