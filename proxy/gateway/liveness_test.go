package gateway

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mattn/go-ieproxy"
)

var shortTimeouts = timeouts{connect: 5 * time.Second, silence: 100 * time.Millisecond, answer: time.Second}

// tunnel relays connections on loopback. After a change of network, those that were open stay open and carry nothing.
type tunnel struct {
	address string
	network atomic.Int32
}

func startTunnel(t *testing.T, target string) *tunnel {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	tun := &tunnel{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", target); err == nil {
				network := tun.network.Load()
				go tun.carry(server, client, network)
				go tun.carry(client, server, network)
			}
		}
	}()
	return tun
}

func (tun *tunnel) carry(to, from net.Conn, network int32) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if tun.network.Load() == network {
			_, _ = to.Write(buffer[:n])
		}
	}
}

// usePool gives a gateway a pool of its own, which trusts the test server.
func usePool(t *testing.T, g *Gateway, server *httptest.Server, limits timeouts) *pool {
	if server != nil && server.TLS != nil {
		g.Certificates = certificates(Certificates{Authority: string(server.Certificate().Raw)})
	}
	key, _ := g.poolKey()
	p, err := newPool(key, limits)
	if err != nil {
		t.Fatal(err)
	}
	pools().Add(key, p)
	t.Cleanup(func() {
		pools().Remove(key)
		p.client.CloseIdleConnections()
	})
	return p
}

// post sends a body and returns the status and text of the reply.
func post(t *testing.T, g *Gateway, body string) (int, string, error) {
	response, err := g.Do(t.Context(), Call{Method: http.MethodPost, URL: g.URL, Body: [][]byte{[]byte(body)}})
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func mustPost(t *testing.T, g *Gateway, body string) {
	t.Helper()
	if status, got, err := post(t, g, body); err != nil || status != http.StatusOK || got != body {
		t.Fatalf("got %d, %.80q, %v", status, got, err)
	}
}

// tunnelledEcho is a server behind a tunnel that repeats each body, after thinking if it says "think".
func tunnelledEcho(t *testing.T, protocol string) (*Gateway, *tunnel, *atomic.Int32) {
	var served atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
			return
		}
		served.Add(1)
		if string(body) == "think" {
			time.Sleep(2 * (shortTimeouts.silence + shortTimeouts.answer))
		}
		_, _ = w.Write(body)
	}))
	server.EnableHTTP2 = protocol == "HTTP/2"
	if protocol == "plain" {
		server.Start()
	} else {
		server.StartTLS()
	}
	t.Cleanup(server.Close)
	tun := startTunnel(t, server.Listener.Addr().String())
	g := &Gateway{URL: strings.Replace(server.URL, server.Listener.Addr().String(), tun.address, 1)}
	usePool(t, g, server, shortTimeouts)
	return g, tun, &served
}

func TestSilentPooledConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"plain", "TLS", "HTTP/2"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			g, tun, served := tunnelledEcho(t, protocol)
			mustPost(t, g, "first")
			tun.network.Add(1)
			if protocol == "HTTP/2" {
				// A lost ping does not show whether the request arrived, so the caller decides to repeat it.
				if _, _, err := post(t, g, "lost"); err == nil {
					t.Fatal("the request crossed a dead connection")
				}
			}
			mustPost(t, g, "second")
			if served.Load() != 2 {
				t.Errorf("the server saw %d requests", served.Load())
			}
		})
	}
}

func TestServerThatThinksLongIsNotCut(t *testing.T) {
	t.Parallel()
	for protocol, path := range map[string]string{"plain": "/moved", "TLS": "", "HTTP/2": ""} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			g, _, served := tunnelledEcho(t, protocol)
			g.URL += path
			mustPost(t, g, "first")
			mustPost(t, g, "think")
			if served.Load() != 2 {
				t.Errorf("the server saw %d requests", served.Load())
			}
		})
	}
}

func TestServerThatDislikesExpectIsNotAskedAgain(t *testing.T) {
	for _, status := range []int{http.StatusExpectationFailed, http.StatusInternalServerError} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Expect") != "" {
				asked.Add(1)
				w.WriteHeader(status)
				return
			}
			_, _ = io.Copy(w, r.Body)
		}))
		g := &Gateway{URL: server.URL}
		usePool(t, g, server, defaultTimeouts)
		if got, _, _ := post(t, g, "first"); (got == http.StatusOK) != (status == http.StatusExpectationFailed) {
			t.Errorf("%d: the first request got %d", status, got)
		}
		mustPost(t, g, "second")
		if asked.Load() != 1 {
			t.Errorf("%d: asked %d times", status, asked.Load())
		}
		server.Close()
	}
}

func TestHandshakeThatNeverEndsIsGivenUp(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	address := silent.Addr().String()
	for _, proxy := range []string{"direct", "http://" + address, "socks5://" + address} {
		g := &Gateway{URL: "https://" + address, Proxy: proxy}
		usePool(t, g, nil, timeouts{connect: 50 * time.Millisecond, silence: time.Second, answer: time.Second})
		if _, _, err := post(t, g, "{}"); err == nil {
			t.Errorf("%s: no error", proxy)
		}
	}
}

func TestDefaultTimeoutsStayUnderThirtySeconds(t *testing.T) {
	if limits := defaultTimeouts; max(limits.connect, limits.silence+limits.answer) >= 30*time.Second {
		t.Errorf("%+v", limits)
	}
}

func TestProxyDiscoveryRunsOnceUntilSomethingChanges(t *testing.T) {
	var settings ieproxy.ProxyConf
	discoveries := 0
	system := systemProxy{read: func() (ieproxy.ProxyConf, chooseProxy) {
		return settings, func(*http.Request) (*url.URL, error) {
			discoveries++
			return &url.URL{Host: "proxy.example"}, nil
		}
	}}
	for want, change := range []func(){func() {}, func() { settings.Automatic.Active = true }, system.forget} {
		change()
		for range 3 {
			chosen, err := system.choose(httptest.NewRequest(http.MethodGet, "https://gateway.example", nil))
			if err != nil || chosen.Host != "proxy.example" || discoveries != want+1 {
				t.Fatalf("after change %d: %v, %v, %d discoveries", want, chosen, err, discoveries)
			}
		}
	}
}
