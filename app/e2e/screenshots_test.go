package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

// viewing is a model that looks at the pictures 0.png, 1.png and so on.
func viewing(count int) proxytest.Script {
	return func(r *proxytest.Request) proxytest.Reply {
		if seen := len(r.Results()); seen < count {
			return proxytest.Calling("view_image", fmt.Sprintf(`{"path":"%d.png"}`, seen))
		}
		return saying("Seen.")
	}
}

func TestScreenshotsPastABodyCapGiveWayOldestFirst(t *testing.T) {
	t.Parallel()
	tooLarge := func(r *proxytest.Request) *proxytest.Error {
		if len(r.Body) > 1<<20 {
			return &proxytest.Error{Status: 413, Body: "<html><title>413 Request Entity Too Large</title></html>"}
		}
		return nil
	}
	s := scene{upstream: chatUpstream, script: viewing(12), rules: []proxytest.Rule{tooLarge}}.start(t)
	for i := range 12 {
		s.write(fmt.Sprint(i, ".png"), string(proxytest.NoisyPNG(350, 350, uint64(i))))
	}

	wantEqual(t, "answer", s.exec(unconfined, "Look at them").answer(), "Seen.")

	sent := s.gateway.Last().Images()
	wantEqual(t, "the newest image is sent", len(sent) > 1 && sent[len(sent)-1] == proxytest.DataURL(proxytest.NoisyPNG(350, 350, 11)), true)
	if refusals := len(s.gateway.Refusals()); refusals > 2 {
		t.Errorf("%d requests were refused", refusals)
	}
}

func anthropicImageLimits(r *proxytest.Request) *proxytest.Error {
	for _, url := range r.Images() {
		_, data, _ := strings.Cut(url, ",")
		header, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
		if len(data) > 5<<20 || len(r.Images()) > 20 && max(header.Width, header.Height) > 2000 {
			return &proxytest.Error{Message: "an image exceeds the maximum size"}
		}
	}
	return nil
}

func TestManyAndLargeImagesOnAnthropicAreScaledAndKeepTheCache(t *testing.T) {
	t.Parallel()
	s := scene{upstream: anthropicUpstream, script: viewing(22), rules: []proxytest.Rule{anthropicImageLimits}}.start(t)
	for i := range 21 {
		s.write(fmt.Sprint(i, ".png"), string(proxytest.NoisyPNG(2048, 16, uint64(i))))
	}
	s.write("21.png", string(proxytest.NoisyPNG(2000, 2000, 21)))

	wantEqual(t, "answer", s.exec(unconfined, "Look at them").answer(), "Seen.")

	wantEqual(t, "refusals", len(s.gateway.Refusals()), 0)
	all := s.gateway.Last().Images()
	wantEqual(t, "images", len(all), 22)
	for i, request := range s.gateway.Requests() {
		wantEqual(t, fmt.Sprint("the images of request ", i, " stayed the same"), slices.Equal(request.Images(), all[:i]), true)
	}
}

func TestDescriptionOfAnImageSurvivesARestart(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	blind := h.addUpstream("blind", chatUpstream, &proxytest.Gateway{})
	eyes := h.addUpstream("eyes", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(saying("A black square."), saying("Something else."))})
	h.run("model", "set", "blind/coder", "input_modalities", "text")
	h.run("set", "vision_model", "eyes/coder")
	proxy := h.serve()
	open := h.configureCodex(currentCodex).startAppServer().openThread()
	open.expect("ok", "Look", h.writePicture("square.png"))

	proxy.stop(t)
	h.serve()
	open.expect("ok", "Look again")

	wantEqual(t, "the first description is used", blind.Last().Says("A black square."), true)
	wantEqual(t, "requests to the vision model", len(eyes.Requests()), 1)
}
