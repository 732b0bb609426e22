package gateway

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"patchbay/proxy/profile"
)

// meter is a gateway that repeats each request with a prompt, and counts what it would bill.
type meter struct {
	reads string // the encodings that it decodes
	// mishandle answers in place of the gateway, and reports whether it did.
	mishandle func(w http.ResponseWriter, encoding string, size int) bool

	requests, billed, compressed atomic.Int32
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, encoding := m.requests.Add(1), r.Header.Get("Content-Encoding")
	body, _ := io.ReadAll(r.Body)
	if encoding != "" && strings.Contains(m.reads, encoding) {
		body = decompress(encoding, body)
	}
	if m.mishandle != nil && m.mishandle(w, encoding, len(body)) {
		return
	}
	var request struct {
		Prompt string `json:"prompt"`
	}
	switch {
	case json.Unmarshal(body, &request) != nil:
		http.Error(w, fmt.Sprintf("request req_%d is not JSON", id), http.StatusBadRequest)
	case request.Prompt == "":
		http.Error(w, fmt.Sprintf("request req_%d has no prompt", id), http.StatusBadRequest)
	default:
		m.billed.Add(1)
		if encoding != "" {
			m.compressed.Add(1)
		}
		_, _ = w.Write(body)
	}
}

func decompress(encoding string, body []byte) []byte {
	if encoding == "zstd" {
		decoder, _ := zstd.NewReader(nil)
		defer decoder.Close()
		body, _ = decoder.DecodeAll(body, nil)
		return body
	}
	reader, _ := gzip.NewReader(bytes.NewReader(body))
	body, _ = io.ReadAll(reader)
	return body
}

func largeBody() string { return `{"prompt":"` + strings.Repeat("a line of code ", 2000) + `"}` }

// awaitProbe waits until the endpoint's probe has ended.
func awaitProbe(t *testing.T, p *pool, g *Gateway) {
	state := p.compressionAt(g, g.URL)
	for deadline := time.Now().Add(time.Minute); state.isProbing(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the probe does not end")
		}
	}
}

func (c *compression) isProbing() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.probing
}

func answerCompressed(status, fromSize int) func(http.ResponseWriter, string, int) bool {
	return func(w http.ResponseWriter, encoding string, size int) bool {
		if encoding == "" || size < fromSize {
			return false
		}
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, "What can I do for you?", status)
		return true
	}
}

func TestCompressionNeverCostsATurn(t *testing.T) {
	sameAnswerToAll := func(w http.ResponseWriter, encoding string, size int) bool {
		if encoding != "" || size < smallestCompressed {
			_, _ = io.WriteString(w, "What can I do for you?")
		}
		return encoding != "" || size < smallestCompressed
	}
	for name, test := range map[string]struct {
		gateway    *meter
		compressed int32
	}{
		"reads gzip":                      {&meter{reads: "gzip"}, 3},
		"reads only zstd":                 {&meter{reads: "zstd"}, 3},
		"ignores the header":              {&meter{}, 0},
		"refuses with 415":                {&meter{mishandle: answerCompressed(415, 0)}, 0},
		"crashes":                         {&meter{mishandle: answerCompressed(500, 0)}, 0},
		"hangs up":                        {&meter{mishandle: answerCompressed(0, 0)}, 0},
		"takes it for an empty prompt":    {&meter{mishandle: answerCompressed(200, 0)}, 0},
		"answers whatever it cannot read": {&meter{mishandle: sameAnswerToAll}, 0},
		"reads only small bodies":         {&meter{reads: "gzip", mishandle: answerCompressed(413, smallestCompressed)}, 0},
		"fails behind its own checks":     {&meter{reads: "gzip", mishandle: answerCompressed(502, smallestCompressed)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := test.gateway
			server := startTLS(t, nil, false, m.ServeHTTP)
			g := &Gateway{URL: server.URL}
			p := usePool(t, g, server, defaultTimeouts)
			mustPost(t, g, largeBody())
			awaitProbe(t, p, g)
			mustPost(t, g, largeBody())
			settled := m.requests.Load()
			mustPost(t, g, largeBody())
			mustPost(t, g, largeBody())
			if m.billed.Load() != 4 || m.compressed.Load() != test.compressed || m.requests.Load() != settled+2 {
				t.Errorf("billed %d, compressed %d, and %d requests for the last two", m.billed.Load(), m.compressed.Load(), m.requests.Load()-settled)
			}
		})
	}
}

func TestCompressedRequestThatMayBeBilledIsNotRepeated(t *testing.T) {
	for _, status := range []int{0, http.StatusGatewayTimeout} {
		m := &meter{reads: "gzip", mishandle: answerCompressed(status, smallestCompressed)}
		server := startTLS(t, nil, false, m.ServeHTTP)
		g := &Gateway{URL: server.URL}
		p := usePool(t, g, server, defaultTimeouts)
		mustPost(t, g, largeBody())
		awaitProbe(t, p, g)
		before := m.requests.Load()
		if got, _, _ := post(t, g, largeBody()); got != status || m.requests.Load() != before+1 {
			t.Errorf("got %d after %d requests", got, m.requests.Load()-before)
		}
		mustPost(t, g, largeBody())
	}
}

func TestSmallAndUnencryptedRequestsAreLeftAlone(t *testing.T) {
	m := &meter{reads: "gzip"}
	plain := httptest.NewServer(m)
	defer plain.Close()
	for server, body := range map[*httptest.Server]string{plain: largeBody(), startTLS(t, nil, true, m.ServeHTTP): `{"prompt":"hi"}`} {
		g := &Gateway{URL: server.URL}
		p := usePool(t, g, server, defaultTimeouts)
		mustPost(t, g, body)
		awaitProbe(t, p, g)
	}
	if m.requests.Load() != 2 {
		t.Errorf("%d requests", m.requests.Load())
	}
}

func TestPresetsEncodingNeedsNoProbe(t *testing.T) {
	m := &meter{reads: "zstd"}
	server := httptest.NewServer(m)
	defer server.Close()
	mustPost(t, &Gateway{URL: server.URL, Preset: &profile.Preset{Compression: "zstd"}}, `{"prompt":"hi"}`)
	if m.requests.Load() != 1 || m.compressed.Load() != 1 {
		t.Errorf("%d requests, %d compressed", m.requests.Load(), m.compressed.Load())
	}
}

type memoryStore struct{ found sync.Map }

func (m *memoryStore) Save(endpoint string, found Encoding) { m.found.Store(endpoint, found) }

func (m *memoryStore) Load(endpoint string) Encoding {
	stored, _ := m.found.Load(endpoint)
	found, _ := stored.(Encoding)
	return found
}

func TestFindingsOutliveARestart(t *testing.T) {
	for reads, compressed := range map[string]int32{"gzip": 1, "": 0} {
		m := &meter{reads: reads}
		server := startTLS(t, nil, true, m.ServeHTTP)
		g := &Gateway{URL: server.URL, Encodings: new(memoryStore)}
		var before int32
		for range 2 {
			before = m.requests.Load()
			p := usePool(t, g, server, defaultTimeouts)
			mustPost(t, g, largeBody())
			awaitProbe(t, p, g)
		}
		if m.requests.Load() != before+1 || m.compressed.Load() != compressed {
			t.Errorf("reading %q: %d requests, %d compressed", reads, m.requests.Load()-before, m.compressed.Load())
		}
	}
}
