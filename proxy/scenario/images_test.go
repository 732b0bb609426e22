package scenario

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// screenshots is a history in which a tool has returned each of the images.
func screenshots(urls ...string) request {
	var items []string
	for i, url := range urls {
		id := fmt.Sprint("call_", i)
		items = append(items, call(id, "{}"), fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":[{"type":"input_image","image_url":%q}]}`, id, url))
	}
	return thread(function("shell"), items...)
}

func noisyImages(count, side int) (urls []string) {
	for i := range count {
		urls = append(urls, proxytest.DataURL(proxytest.NoisyPNG(side, side, uint64(i))))
	}
	return urls
}

func sizeOf(t *testing.T, url string) string {
	_, data, _ := strings.Cut(url, ",")
	header, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(format, " ", header.Width, "x", header.Height)
}

func TestImagesAreScaledToTheSameBytesAndSmallOnesAreLeftAlone(t *testing.T) {
	wide := proxytest.DataURL(proxytest.NoisyPNG(4100, 41, 1))
	var bodies [][]byte
	for range 2 { // The second proxy stands for a restart.
		r := anthropicWire.playing(t, proxytest.Reply{Text: "ok"})
		for range 2 {
			r.complete(screenshots(wide, pixel))
			bodies = append(bodies, r.gateway.Last().Body)
		}
		wantEqual(t, "scaled", sizeOf(t, r.gateway.Last().Images()[0]), "png 2000x20")
		wantEqual(t, "the small image", r.gateway.Last().Images()[1], pixel)
	}
	wantEqual(t, "different bodies", len(slices.CompactFunc(bodies, bytes.Equal)), 1)

	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	r.complete(screenshots(wide))
	wantEqual(t, "the image on a gateway with no limit", r.gateway.Last().Images()[0], wide)
}

func TestLimitsOnOneImageAreLearnedFromTheirRefusals(t *testing.T) {
	large := noisyImages(1, 400)[0]
	for message, want := range map[string]string{
		"At least one of the image dimensions exceed max allowed size for many-image requests: 300 pixels": "max_image_side=300 png 300x300",
		"messages.1.content.0.image.source.base64: image exceeds 0.15 MB maximum: 213000 bytes":            "max_image_bytes=150000 jpeg 400x400",
	} {
		r := chatWire.rig(t, refuseWhile(large, message))
		journal := r.watch()
		r.complete(screenshots(large, pixel))
		r.complete(screenshots(large, pixel))
		wantEqual(t, message, journal.learned()+" "+sizeOf(t, r.gateway.Last().Images()[0]), want)
		wantEqual(t, "requests", len(r.gateway.Requests()), 3)
	}
}

func TestOldestImagesGiveWayInBlocks(t *testing.T) {
	urls := noisyImages(30, 80)
	for name, flags := range map[string]profile.Flags{"count": {"max_images": "10"}, "bytes": {"max_body": fmt.Sprint(11 * len(urls[0]))}} {
		r := chatWire.with(flags).playing(t, proxytest.Reply{Text: "ok"})
		changes, first := 0, urls[0]
		for count := 1; count <= len(urls); count++ {
			r.complete(screenshots(urls[:count]...))
			sent := r.gateway.Last().Images()
			if len(sent) > 10 || len(sent) < min(count, 4) || !slices.Equal(sent, urls[count-len(sent):count]) {
				t.Fatalf("%s: %d of %d images were sent, or they were not the latest", name, len(sent), count)
			}
			if sent[0] != first {
				changes, first = changes+1, sent[0]
			}
		}
		if changes > 5 {
			t.Errorf("%s: the start of the prompt changed %d times", name, changes)
		}
	}
}

func TestLimitOnTheBodyIsLearned(t *testing.T) {
	urls := noisyImages(12, 150)
	for _, refusal := range []*proxytest.Error{
		{Status: 413, Body: "<html><title>413 Request Entity Too Large</title></html>"}, {Message: "total message size 380000 exceeds limit 200000"},
	} {
		r := chatWire.rig(t, func(in *proxytest.Request) proxytest.Reply {
			if len(in.Body) > 200_000 {
				return proxytest.Reply{Error: refusal}
			}
			return proxytest.Reply{Text: "ok"}
		})
		journal := r.watch()
		r.complete(screenshots(urls...))
		sent, requests := r.gateway.Last().Images(), len(r.gateway.Requests())
		wantEqual(t, "the newest image is sent", len(sent) > 1 && sent[len(sent)-1] == urls[11], true)
		wantIn(t, "learned", journal.learned(), "max_body=")
		r.complete(screenshots(urls...))
		wantEqual(t, "requests for the next turn", len(r.gateway.Requests())-requests, 1)
	}
}

func TestOneBadImageCostsOnlyItself(t *testing.T) {
	good := noisyImages(7, 8)
	for name, bad := range map[string]string{"damaged": good[0][:len(good[0])-40], "sound to Patchbay": noisyImages(1, 9)[0], "by URL": "https://example.com/gone.png"} {
		r := chatWire.rig(t, refuseWhile(bad+`"`, "Could not process image"))
		journal := r.watch()
		history := screenshots(slices.Insert(slices.Clone(good), 2, bad)...)
		r.complete(history)
		wantEqual(t, name, fmt.Sprint(r.gateway.Last().Images()), fmt.Sprint(good))
		requests := len(r.gateway.Requests())
		r.complete(history)
		wantEqual(t, "requests for the next turn", len(r.gateway.Requests())-requests, 1)
		wantEqual(t, "learned", journal.learned(), "")
	}
}
