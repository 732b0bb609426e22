package scenario

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/proxytest"
)

// gzipWasFound is what a store holds after a probe has passed.
type gzipWasFound struct{}

func (gzipWasFound) Save(string, gateway.Encoding) {}

func (gzipWasFound) Load(string) gateway.Encoding {
	return gateway.Encoding{Name: "gzip", Expires: time.Now().Add(time.Hour)}
}

func TestCompressionThatFailsInsideTheStreamCostsNoTurn(t *testing.T) {
	model := &proxytest.Gateway{}
	var compressed atomic.Int32
	g := overTLS(t, "acme", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Content-Encoding") == "" {
			model.ServeHTTP(w, r)
			return
		}
		compressed.Add(1)
		_, _ = io.WriteString(w, `data: {"error":{"type":"invalid_request_error","message":"invalid JSON"}}`+"\n\n")
	}))
	g.Encodings = gzipWasFound{}
	r := newRig(t, model, configure("coder", g))
	for range 2 {
		wantEqual(t, "answer", r.complete(asking(strings.Repeat("a line of code ", 2000))).textOf("message"), "ok")
	}
	wantEqual(t, "compressed and answered requests", [2]int{int(compressed.Load()), len(model.Requests())}, [2]int{1, 2})
}
