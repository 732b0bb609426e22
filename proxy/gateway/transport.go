package gateway

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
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
type poolKey struct {
	origin, proxy string
	certificates  Certificates
}

// mostPools bounds memory when certificates are renewed often. A dropped pool's connections close when idle.
const mostPools = 256

// pools lets connections outlive a change of settings.
var pools = sync.OnceValue(func() *lru.Cache[poolKey, *pool] {
	cache, _ := lru.New[poolKey, *pool](mostPools) // It fails only for a size below one.
	return cache
})

// pool holds the connections to one server, and what they have shown about it.
type pool struct {
	client               *http.Client
	timeouts             timeouts
	system               systemProxy
	hasClientCertificate bool
	warming              sync.Mutex

	lastAnswer          atomic.Pointer[time.Time] // nil until the server has answered
	askedForCertificate atomic.Bool
	receipts            atomic.Int32 // a receiptSupport
	endpoints           sync.Map     // of *compression
}

func (g *Gateway) poolKey() (key poolKey, err error) {
	key = poolKey{origin: Origin(g.URL), proxy: g.Proxy}
	if g.Certificates != nil {
		key.certificates, err = g.Certificates()
	}
	return key, err
}

// pool returns the gateway's connections, or a *SetupError.
func (g *Gateway) pool() (*pool, error) {
	key, err := g.poolKey()
	if err != nil {
		return nil, &SetupError{Err: err, Certificate: true}
	}
	if known, ok := pools().Get(key); ok {
		return known, nil
	}
	created, err := newPool(key, defaultTimeouts)
	if err != nil {
		return nil, err
	}
	known, _, _ := pools().PeekOrAdd(key, created)
	return cmp.Or(known, created), nil
}

func newPool(key poolKey, limits timeouts) (*pool, error) {
	p := &pool{timeouts: limits, system: systemProxy{read: readSystemProxy}, hasClientCertificate: key.certificates.Client != ""}
	proxy, err := proxyFunc(key.proxy, &p.system)
	if err != nil {
		return nil, &SetupError{Err: err}
	}
	secure, err := key.certificates.config(&p.askedForCertificate)
	if err != nil {
		return nil, &SetupError{Err: err, Certificate: true}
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
			TLSClientConfig:     secure,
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
	if err == nil {
		p.lastAnswer.Store(new(time.Now()))
		return response, nil
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper repeats a redirect's whole URL, which may echo the key.
		err = failure.Err
	}
	if request.Context().Err() != nil {
		return nil, err
	}
	p.client.CloseIdleConnections()
	p.system.forget()
	return nil, p.certificateError(err)
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if originOf(next.URL) != originOf(first.URL) || next.Method != first.Method || len(via) > 5 {
		target := originOf(next.URL) + next.URL.Path
		return &SetupError{Err: errors.New("it redirects to " + target + ", which Patchbay does not follow; correct the gateway's URL")}
	}
	return nil
}
