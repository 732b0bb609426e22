package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"patchbay/proxy"
)

// Probe returns one of these errors when it does not find our proxy.
var (
	ErrStopped = errors.New("the proxy is not running")
	ErrForeign = errors.New("another program, or another user's Patchbay, holds the port")
)

const (
	// Windows takes two seconds to refuse a loopback connection; an open port accepts at once.
	dialTimeout   = 300 * time.Millisecond
	answerTimeout = 3 * time.Second
)

// Probe returns nil if the listener at address proves that it knows token.
// The token itself is not sent, since the listener may be anyone's.
func Probe(ctx context.Context, address, token string) error {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return ErrStopped
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	nonce := rand.Text()
	if answer, err := hello(ctx, conn, "http://"+address+"/patchbay/hello?nonce="+nonce); err != nil || answer != proxy.Proof(token, nonce) {
		return fmt.Errorf("%s: %w", address, ErrForeign)
	}
	return nil
}

func hello(ctx context.Context, conn net.Conn, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	transport := http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, 1024))
	return strings.TrimSpace(string(answer)), err
}
