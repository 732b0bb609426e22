package gateway

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// timeouts are the limits by which a dead connection is found.
type timeouts struct {
	// connect covers the name lookup, the outbound proxy and the TLS handshake together.
	connect time.Duration
	// silence is how long a connection may be quiet before it is probed, and answer how long a probe may take.
	silence, answer time.Duration
}

// defaultTimeouts find any dead connection in less than 30 seconds.
var defaultTimeouts = timeouts{connect: 20 * time.Second, silence: 10 * time.Second, answer: 15 * time.Second}

// poolKey holds the settings that decide whether two gateways can share connections.
type poolKey struct{ origin, proxy string }

// pools maps each poolKey to its *pool, so that connections outlive a change of settings.
var pools sync.Map

// pool holds the connections to one server, and what they have shown about it.
type pool struct {
	client   *http.Client
	timeouts timeouts
	system   systemProxy
	// receipts is a receiptSupport.
	receipts atomic.Int32
}

func (g *Gateway) poolKey() poolKey { return poolKey{Origin(g.URL), g.Proxy} }

func (g *Gateway) pool() (*pool, error) {
	key := g.poolKey()
	if known, ok := pools.Load(key); ok {
		return known.(*pool), nil
	}
	created, err := newPool(key, defaultTimeouts)
	if err != nil {
		return nil, err
	}
	known, _ := pools.LoadOrStore(key, created)
	return known.(*pool), nil
}

func newPool(key poolKey, limits timeouts) (*pool, error) {
	p := &pool{timeouts: limits, system: systemProxy{read: readSystemProxy}}
	proxy, err := proxyFunc(key.proxy, &p.system)
	if err != nil {
		return nil, err
	}
	const probes = 3
	dialer := &net.Dialer{
		Timeout:         limits.connect,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: limits.silence, Interval: limits.answer / probes, Count: probes},
		Control:         limitRetransmission(limits.silence + limits.answer),
	}
	p.client = &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         dialer.DialContext,
			TLSHandshakeTimeout: limits.connect,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: limits.silence, PingTimeout: limits.answer},
			MaxIdleConnsPerHost: 64,
			ReadBufferSize:      32 << 10, // A burst of events then takes one read.
			IdleConnTimeout:     5 * time.Minute,
			// A server that compresses its answer holds tokens back.
			DisableCompression: true,
		},
	}
	return p, nil
}

// send sends a request. If a pooled connection turns out to be dead, it sends it again on a new one.
func (p *pool) send(request *http.Request) (*http.Response, error) {
	response, err := p.sendWatched(request)
	if errors.Is(err, errNoReceipt) || errors.Is(err, errReceiptRefused) {
		// The other idle connections crossed the same network, so they are likely dead too.
		p.client.CloseIdleConnections()
		response, err = p.sendWatched(request)
	}
	if err != nil && request.Context().Err() == nil {
		p.client.CloseIdleConnections()
		p.system.forget()
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper repeats a redirect's whole URL, which may echo the key.
		return nil, failure.Err
	}
	return response, err
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if originOf(next.URL) != originOf(first.URL) || next.Method != first.Method || len(via) > 5 {
		target := originOf(next.URL) + next.URL.Path
		return &SetupError{Err: errors.New("it redirects to " + target + ", which Patchbay does not follow; correct the gateway's URL")}
	}
	return nil
}
