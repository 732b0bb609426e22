package gateway

import (
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
)

// Loan lets a caller take a body's memory back. The transport may still be
// sending a body after its reply has come, and must never send what replaces it.
type Loan struct {
	mu    sync.Mutex
	ended bool
}

// End returns once no body under this loan can be read again.
func (l *Loan) End() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
}

func (l *Loan) lend(request *http.Request, body [][]byte) {
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(lentBody{l, new(net.Buffers(slices.Clone(body)))}), nil
	}
	request.Body, _ = request.GetBody()
}

type lentBody struct {
	loan *Loan
	rest *net.Buffers
}

func (b lentBody) Read(buffer []byte) (int, error) {
	b.loan.mu.Lock()
	defer b.loan.mu.Unlock()
	// The transport looks for the end once more after the last byte.
	if b.loan.ended && len(*b.rest) > 0 {
		return 0, errors.New("the request is over")
	}
	return b.rest.Read(buffer)
}
