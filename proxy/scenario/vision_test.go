package scenario

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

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

func TestRamblingDescriptionIsCut(t *testing.T) {
	r, eyes := chatWire.playing(t, proxytest.Reply{Text: "ok"}), &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: strings.Repeat("红", 20000), ChunkSize: 3000})}
	r.edit(catalog.Edits{"input_modalities": "text"}, chatWire.start(t, "eyes", eyes))
	r.config.VisionModel = "eyes/coder"
	r.complete(thread(function("shell"), call("a", "{}"), imageResult("a")))
	wantEqual(t, "characters kept", strings.Count(r.gateway.Last().Results()[0], "红"), 32<<10/len("红"))
}
