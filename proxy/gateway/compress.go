package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// smallestCompressed is about what a connection sends without waiting for an acknowledgement.
const smallestCompressed = 16 << 10

// sendCompressed sends a request whose body is in pieces, compressed if the endpoint takes that.
// A refused request is not billed, so one that compression may have spoiled is sent again as it is.
func (p *pool) sendCompressed(g *Gateway, request *http.Request, pieces [][]byte) (*http.Response, error) {
	if g.presetEncoding() == "" && (request.URL.Scheme != "https" || request.ContentLength < smallestCompressed) {
		return p.send(request)
	}
	state := p.compressionAt(g, request.URL.String())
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
	case succeeded(response) && !proven:
		response.Body = unprovenReply{response.Body, state}
	case err == nil && mayBeCausedByCompression(response.StatusCode, proven):
		_ = response.Body.Close()
		response, err = p.send(request)
		if succeeded(response) {
			state.giveUp()
		}
	case errors.Is(err, context.Canceled), err == nil && response.StatusCode < http.StatusInternalServerError:
	case proven:
		// This request may have been billed, so it is for the caller to repeat it.
		state.pause(compressionPause)
	default:
		state.giveUp()
	}
	return response, err
}

// unprovenReply is the body of a reply to a request in an encoding that no model has answered yet.
type unprovenReply struct {
	io.ReadCloser
	state *compression
}

// ReportReply takes whether a reply with a good status turned out to be an answer, since some gateways
// put their errors in the stream. It reports whether compression may be at fault and is now off,
// so that the request is worth sending again.
func ReportReply(response *http.Response, isAnswer bool) (sendAgain bool) {
	reply, unproven := response.Body.(unprovenReply)
	switch {
	case !unproven:
	case isAnswer:
		reply.state.confirm()
	default:
		reply.state.giveUp()
	}
	return unproven && !isAnswer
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
