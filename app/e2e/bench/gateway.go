//go:build linux

package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

var paths = map[profile.Wire]string{profile.Chat: "/chat/completions", profile.Anthropic: "/messages", profile.Responses: "/responses"}

// replayer is a gateway that plays back a reply which proxytest wrote beforehand,
// so that it takes little of the machine from what is being measured.
type replayer struct {
	url       string
	recording atomic.Pointer[recording]
}

type recording struct {
	events [][]byte
	whole  []byte
	pace   time.Duration
}

func startGateway(address string) (*replayer, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	g := &replayer{url: "http://" + listener.Addr().String() + "/v1"}
	go func() { _ = http.Serve(listener, g) }() // It serves until the program ends.
	return g, nil
}

func (g *replayer) prepare(wire profile.Wire, full bool, w workload) {
	render := func(stream string) []byte {
		scripted := proxytest.Gateway{Script: proxytest.InOrder(w.reply)}
		scripted.Dialect.HalfNative = !full
		question := `{"model":"coder","stream":` + stream + `,"max_tokens":9999,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":"hi"}]}`
		switch {
		case wire == profile.Responses:
			question = `{"model":"coder","stream":` + stream + `,"input":"hi"}`
		case wire == profile.Anthropic || stream == "false":
			question = strings.Replace(question, `"stream_options":{"include_usage":true},`, "", 1)
		}
		request, recorder := httptest.NewRequest(http.MethodPost, "/v1"+paths[wire], strings.NewReader(question)), httptest.NewRecorder()
		request.Header = http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}}
		scripted.ServeHTTP(recorder, request)
		return recorder.Body.Bytes()
	}
	g.recording.Store(&recording{events: bytes.SplitAfter(render("true"), []byte("\n\n")), whole: render("false"), pace: w.pace})
}

func (g *replayer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		_, _ = io.WriteString(w, `{"data":[{"id":"coder","object":"model","context_length":100000000}]}`)
		return
	}
	recording := g.recording.Load()
	if body, _ := io.ReadAll(r.Body); !bytes.Contains(body, []byte(`"stream":true`)) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(recording.whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range recording.events {
		_, _ = w.Write(event)
		w.(http.Flusher).Flush()
		time.Sleep(recording.pace)
	}
}
