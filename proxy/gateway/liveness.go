package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync/atomic"
	"time"
)

// HTTP/1.1 has no ping, and TCP's own probes end at the first tunnel or local proxy, so a dead
// connection looks like a model that is still thinking. A request therefore asks for a receipt,
// with "Expect: 100-continue", and sends its body without waiting. Only a server that has always
// given one is taken for dead when it does not.

// receiptSupport says whether a server answers "Expect: 100-continue".
type receiptSupport = int32

const (
	receiptsUnknown receiptSupport = iota
	receiptsGiven
	receiptsNotGiven
)

var (
	errNoReceipt      = errors.New("the connection went silent")
	errReceiptRefused = errors.New("the server refuses the Expect header")
)

// connectionWatch cancels one request if it gets no connection in time, or no receipt on a pooled one.
type connectionWatch struct {
	pool    *pool
	request *http.Request
	// Each timer cancels the request, and runs only during its phase.
	connecting, awaitingReceipt *time.Timer
	asked, received, heard      atomic.Bool
}

// sendWatched sends a copy of the request once. It sets no limit on a live server's silence.
func (p *pool) sendWatched(original *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(original.Context())
	w := &connectionWatch{
		pool:            p,
		connecting:      stoppedTimer(func() { cancel(connectTimeout(p.timeouts.connect)) }),
		awaitingReceipt: stoppedTimer(func() { cancel(errNoReceipt) }),
	}
	w.request = original.Clone(httptrace.WithClientTrace(ctx, w.trace()))
	if original.GetBody != nil {
		w.request.Body, _ = original.GetBody() // The body is in memory, so this cannot fail.
	}
	response, err := p.client.Do(w.request)
	w.connecting.Stop()
	w.awaitingReceipt.Stop()
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		cancel(nil)
		return nil, err
	}
	response.Body = cancelOnClose{response.Body, cancel}
	if err := w.learnFrom(response); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	return response, nil
}

func (w *connectionWatch) trace() *httptrace.ClientTrace {
	return &httptrace.ClientTrace{
		GetConn: func(string) { w.connecting.Reset(w.pool.timeouts.connect) },
		GotConn: w.connected,
		GotFirstResponseByte: func() {
			w.heard.Store(true)
			w.awaitingReceipt.Stop()
		},
		Got1xxResponse: func(int, textproto.MIMEHeader) error {
			w.received.Store(true)
			return nil
		},
	}
}

// connected runs before the request is written, and is the first moment at which its protocol is known.
func (w *connectionWatch) connected(info httptrace.GotConnInfo) {
	w.connecting.Stop()
	w.awaitingReceipt.Stop()
	support := w.pool.receipts.Load()
	if isHTTP2(info.Conn) || w.request.ContentLength == 0 || support == receiptsNotGiven {
		return
	}
	if !w.asked.Swap(true) {
		w.request.Header.Set("Expect", "100-continue")
	}
	// A request that follows a redirect lacks the header, and its connection has just shown life.
	if info.Reused && support == receiptsGiven && !w.heard.Load() {
		w.awaitingReceipt.Reset(w.pool.timeouts.answer)
	}
}

func (w *connectionWatch) learnFrom(response *http.Response) error {
	if !w.asked.Load() {
		return nil
	}
	receipts, status := &w.pool.receipts, response.StatusCode
	switch {
	case status == http.StatusExpectationFailed:
		receipts.Store(receiptsNotGiven)
		return errReceiptRefused
	case status >= http.StatusInternalServerError:
		// Some relays pass the header on to a client library that fails on it.
		receipts.CompareAndSwap(receiptsUnknown, receiptsNotGiven)
	case status >= http.StatusMultipleChoices:
		// A server may refuse a request without reading it, which shows nothing.
	case w.received.Load():
		receipts.CompareAndSwap(receiptsUnknown, receiptsGiven)
	default:
		receipts.Store(receiptsNotGiven)
	}
	return nil
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}

func stoppedTimer(action func()) *time.Timer {
	timer := time.AfterFunc(time.Hour, action)
	timer.Stop()
	return timer
}

func connectTimeout(limit time.Duration) error {
	return fmt.Errorf("it did not accept a connection within %s", limit)
}

// cancelOnClose releases a request's context once its reply has been read.
type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel(nil)
	return c.ReadCloser.Close()
}
