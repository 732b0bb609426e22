package gateway

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-ieproxy"
)

// clients holds one client per outbound proxy setting, so that connections
// outlive a change of settings.
var clients sync.Map

// CheckProxy validates an outbound proxy setting: system, direct or a URL.
func CheckProxy(setting string) error {
	_, err := proxyFunc(setting)
	return err
}

func proxyFunc(setting string) (func(*http.Request) (*url.URL, error), error) {
	switch strings.ToLower(strings.TrimSpace(setting)) {
	case "", "system":
		return systemProxy, nil
	case "direct":
		return http.ProxyURL(nil), nil
	}
	u, err := url.Parse(strings.TrimSpace(setting))
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, errors.New("the proxy must be system, direct or a URL such as http://127.0.0.1:7890")
	}
	if u.User != nil {
		return nil, errors.New("the proxy URL holds a password, which would be saved in a file; put it in HTTPS_PROXY and choose system")
	}
	return http.ProxyURL(u), nil
}

var systemProxyLock sync.Mutex

// systemProxy rereads the OS setting each time, because people quit their proxy while Patchbay runs.
func systemProxy(r *http.Request) (*url.URL, error) {
	if isLoopback(r.URL.Hostname()) {
		return nil, nil
	}
	systemProxyLock.Lock()
	ieproxy.ReloadConf() //nolint:staticcheck // it does nothing on Linux alone
	choose := ieproxy.GetProxyFunc()
	systemProxyLock.Unlock()
	return choose(r)
}

func clientFor(setting string) (*http.Client, error) {
	if client, ok := clients.Load(setting); ok {
		return client.(*http.Client), nil
	}
	proxy, err := proxyFunc(setting)
	if err != nil {
		return nil, err
	}
	client, _ := clients.LoadOrStore(setting, &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			ForceAttemptHTTP2:   true,
			// Pings find a connection that died while the laptop slept.
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second, PingTimeout: 10 * time.Second},
			MaxIdleConnsPerHost: 64,
			ReadBufferSize:      32 << 10, // a burst of events in one read
			IdleConnTimeout:     90 * time.Second,
			// A compressing server holds tokens back.
			DisableCompression: true,
		},
	})
	return client.(*http.Client), nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if originOf(next.URL) != originOf(first.URL) || next.Method != first.Method || len(via) > 5 {
		target := originOf(next.URL) + next.URL.Path
		return &SetupError{Err: errors.New("it redirects to " + target + ", which Patchbay does not follow; correct the gateway's URL")}
	}
	return nil
}
