package gateway

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// smallestCompressed is about what a connection sends without waiting for an acknowledgement.
	smallestCompressed = 16 << 10
	// compressionPause follows a failure that may have had nothing to do with compression.
	compressionPause = time.Minute
	// probeInterval is how long it stands that an endpoint takes no compressed requests.
	probeInterval = 24 * time.Hour
)

// compression is what is known about compressed requests to one endpoint.
type compression struct {
	lock     sync.Mutex
	encoding string // gzip, zstd, or empty if none is known to work
	proven   bool   // a preset names the encoding, or a model has answered a request in it
	probing  bool
	// Requests go uncompressed until pausedUntil, and no probe starts before nextProbe.
	pausedUntil, nextProbe time.Time
}

// compressionAt returns the state of an endpoint. known is the preset's encoding, if it has one.
func (p *pool) compressionAt(address, known string) *compression {
	state, _ := p.endpoints.LoadOrStore(known+" "+address, &compression{encoding: known, proven: known != ""})
	return state.(*compression)
}

// sendCompressed sends a request whose body is in pieces, compressed if the endpoint takes that.
// A refused request is not billed, so one that compression may have spoiled is sent again as it is.
func (p *pool) sendCompressed(request *http.Request, pieces [][]byte, known string) (*http.Response, error) {
	if known == "" && (request.URL.Scheme != "https" || request.ContentLength < smallestCompressed) {
		return p.send(request)
	}
	state := p.compressionAt(request.URL.String(), known)
	encoding, proven := state.current()
	if encoding == "" {
		response, err := p.send(request)
		if succeeded(response) && state.claimProbe() {
			go p.probe(request, state)
		}
		return response, err
	}
	response, err := p.send(withBody(request, compress(encoding, pieces), encoding))
	switch {
	case succeeded(response):
		state.confirm()
	case err == nil && mayBeCausedByCompression(response.StatusCode, proven):
		_ = response.Body.Close()
		if response, err = p.send(request); succeeded(response) {
			state.giveUp()
		}
	case err != nil || response.StatusCode >= http.StatusInternalServerError:
		// This request may have been billed, so it is for the caller to repeat it.
		state.pause()
	}
	return response, err
}

func succeeded(response *http.Response) bool {
	return response != nil && response.StatusCode < http.StatusMultipleChoices
}

func mayBeCausedByCompression(status int, proven bool) bool {
	unreadable := []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}
	// A firewall or a relay that is confused by the body answers with one of these.
	confused := []int{http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError, http.StatusNotImplemented, http.StatusBadGateway}
	return slices.Contains(unreadable, status) || !proven && slices.Contains(confused, status)
}

// withBody returns a copy of the request with another body. The encoding may be empty.
func withBody(request *http.Request, body []byte, encoding string) *http.Request {
	copied := request.Clone(request.Context())
	setBody(copied, [][]byte{body})
	if encoding != "" {
		copied.Header.Set("Content-Encoding", encoding)
	}
	return copied
}

// compress joins and compresses pieces. It writes to memory with fixed options, so nothing can fail.
func compress(encoding string, pieces [][]byte) []byte {
	var compressed bytes.Buffer
	var writer io.WriteCloser
	if encoding == "zstd" {
		writer, _ = zstd.NewWriter(&compressed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	} else {
		writer = gzip.NewWriter(&compressed)
	}
	for _, piece := range pieces {
		_, _ = writer.Write(piece)
	}
	_ = writer.Close()
	return compressed.Bytes()
}

func (c *compression) current() (encoding string, proven bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if time.Now().Before(c.pausedUntil) {
		return "", false
	}
	return c.encoding, c.proven
}

func (c *compression) confirm() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.proven = true
}

func (c *compression) giveUp() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.pausedUntil = time.Now().Add(probeInterval)
}

func (c *compression) pause() {
	c.lock.Lock()
	defer c.lock.Unlock()
	length := compressionPause
	if !c.proven {
		length = probeInterval
	}
	c.pausedUntil = time.Now().Add(length)
}

// claimProbe reports whether the caller should probe the endpoint now. Only one caller is told so.
func (c *compression) claimProbe() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.encoding != "" || c.probing || time.Now().Before(c.nextProbe) {
		return false
	}
	c.probing = true
	return true
}

// finishProbe stores what a probe found, and how long to wait before another.
func (c *compression) finishProbe(encoding string, wait time.Duration) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.encoding, c.probing, c.nextProbe = encoding, false, time.Now().Add(wait)
}
