package gateway

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// recentUse is how long after an answer a server can be expected to keep the connection open.
const recentUse = 30 * time.Second

// Warm opens a TLS connection to the gateway, so that the next request need not wait for one.
// Servers soon close a connection that asks nothing, so it sends a HEAD request, without the key.
// It ignores failures, which the next request will meet and report.
func (g *Gateway) Warm(ctx context.Context) {
	if !strings.HasPrefix(g.URL, "https://") {
		return
	}
	p, err := g.pool()
	if err != nil || !p.warming.TryLock() {
		return
	}
	defer p.warming.Unlock()
	if last := p.lastAnswer.Load(); last != nil && time.Since(*last) < recentUse {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeouts.connect)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, g.URL, nil)
	if err != nil {
		return
	}
	request.Header.Set("User-Agent", UserAgent)
	// The transport is used directly because a redirect is as good an answer as any.
	if response, err := p.client.Transport.RoundTrip(request); err == nil {
		_ = response.Body.Close()
		p.lastAnswer.Store(new(time.Now()))
	}
}
