//go:build linux

package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"patchbay/proxy/proxytest"
)

// Each step reads four files, because Codex cuts a longer output when it does not know the model.
const (
	taskSteps    = 12
	filesPerStep = 4
	fileSize     = 9_500
)

// distantGateway plays a task of reading source files, over TLS and behind a shaper. It reads gzip.
type distantGateway struct {
	url       string
	authority string // PEM
	link      *shaper
	// lastSize is that of the request with which the latest task ended.
	lastSize atomic.Int64
}

func startDistantGateway(http2 bool) (*distantGateway, error) {
	authority := proxytest.NewAuthority()
	g := &distantGateway{authority: authority.PEM}
	model := &proxytest.Gateway{Forget: true, Script: g.step, Models: []proxytest.Model{{ID: "coder", Window: 1_000_000}}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Content-Encoding") == "gzip" {
			if plain, err := gzip.NewReader(r.Body); err == nil {
				r.Body = plain
			}
		}
		model.ServeHTTP(w, r)
	}))
	server.TLS, server.EnableHTTP2, server.Config.ErrorLog = authority.ServerConfig(24*time.Hour), http2, log.New(io.Discard, "", 0)
	if http2 {
		server.TLS.NextProtos = []string{"h2", "http/1.1"}
	}
	server.StartTLS()
	link, err := startShaper(server.Listener.Addr().String())
	if err != nil {
		return nil, err
	}
	g.link, g.url = link, "https://"+link.address+"/v1"
	return g, nil
}

// step answers at once, so that all the time measured is the link's, Codex's and the proxy's.
func (g *distantGateway) step(r *proxytest.Request) (reply proxytest.Reply) {
	read := len(r.Results())
	if read >= (taskSteps-1)*filesPerStep {
		g.lastSize.Store(int64(len(r.Body)))
		return proxytest.Reply{Text: "Done."}
	}
	for file := read; file < read+filesPerStep; file++ {
		reply.Calls = append(reply.Calls, proxytest.Call{Name: "exec_command", Arguments: fmt.Sprintf(`{"cmd":"cat %d.go","login":false}`, file)})
	}
	return reply
}
