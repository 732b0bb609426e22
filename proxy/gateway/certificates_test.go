package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/proxy/proxytest"
)

func certificates(c Certificates) func() (Certificates, error) {
	return func() (Certificates, error) { return c, nil }
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func startTLS(t *testing.T, config *tls.Config, http2 bool, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.EnableHTTP2, server.Config.ErrorLog = config, http2, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func wantCertificateError(t *testing.T, g *Gateway, words string) {
	t.Helper()
	_, _, err := post(t, g, strings.Repeat("x", 1<<20))
	if setup, ok := errors.AsType[*SetupError](err); !ok || !setup.Certificate || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a certificate error with %q", err, words)
	}
}

func TestPrivateAuthorityIsTrustedForOneGatewayOnly(t *testing.T) {
	company := proxytest.NewAuthority()
	server := startTLS(t, company.ServerConfig(time.Hour), true, echo)
	asSavedOnWindows := "\ufeff" + strings.ReplaceAll(company.PEM, "\n", "\r\n")
	trusting := certificates(Certificates{Authority: asSavedOnWindows})
	mustPost(t, &Gateway{URL: server.URL, Certificates: trusting}, "hello")
	wantCertificateError(t, &Gateway{URL: server.URL}, "unknown authority")
	wantCertificateError(t, &Gateway{URL: strings.Replace(server.URL, "127.0.0.1", "localhost", 1), Certificates: trusting}, "localhost")
	expired := startTLS(t, company.ServerConfig(-time.Hour), true, echo)
	wantCertificateError(t, &Gateway{URL: expired.URL, Certificates: trusting}, "expired")
}

func TestClientCertificates(t *testing.T) {
	company := proxytest.NewAuthority()
	good, goodKey := company.Issue(time.Hour)
	expired, expiredKey := company.Issue(-time.Hour)
	foreign, foreignKey := proxytest.NewAuthority().Issue(time.Hour)
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		for _, http2 := range []bool{false, true} {
			config := company.ServerConfig(time.Hour)
			config.ClientAuth, config.MaxVersion = tls.RequireAndVerifyClientCert, version
			server := startTLS(t, config, http2, echo)
			with := func(client, key string) *Gateway {
				return &Gateway{URL: server.URL, Certificates: certificates(Certificates{company.PEM, client, key})}
			}
			mustPost(t, with(good, goodKey), "two files")
			mustPost(t, with(goodKey+good, ""), "one file")
			wantCertificateError(t, with("", ""), "asks for a client certificate")
			wantCertificateError(t, with(expired, expiredKey), "refused the client certificate")
			wantCertificateError(t, with(foreign, foreignKey), "refused the client certificate")
		}
	}
}

func TestOutageBehindAnOptionalClientCertificateIsPassing(t *testing.T) {
	company := proxytest.NewAuthority()
	config := company.ServerConfig(time.Hour)
	config.ClientAuth = tls.RequestClientCert
	var down atomic.Bool
	server := startTLS(t, config, false, func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		echo(w, r)
	})
	g := &Gateway{URL: server.URL, Certificates: certificates(Certificates{Authority: company.PEM})}
	mustPost(t, g, "up")
	down.Store(true)
	_, _, err := post(t, g, "down")
	if _, permanent := errors.AsType[*SetupError](err); err == nil || permanent {
		t.Errorf("got %v", err)
	}
}

func TestUnusableCertificatesSayWhy(t *testing.T) {
	company := proxytest.NewAuthority()
	client, key := company.Issue(time.Hour)
	_, otherKey := company.Issue(time.Hour)
	for words, bad := range map[string]Certificates{
		"no certificate": {Authority: key},
		"pkcs12":         {Client: "\x30\x82"},
		"no private key": {Client: client},
		"password":       {Client: client, ClientKey: strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE")},
		"does not match": {Client: client, ClientKey: otherKey},
	} {
		if err := bad.Check(); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", words, err)
		}
	}
}

func TestWarmConnectionIsUsedAndItsSessionResumed(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		var opened atomic.Int32
		seen := make(chan string, 4)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			seen <- fmt.Sprint(r.Method, " key=", r.Header.Get("Authorization") != "", " resumed=", r.TLS.DidResume, " connections=", opened.Load())
			echo(w, r)
		}))
		server.EnableHTTP2 = http2
		server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
			opened.Add(1)
			return ctx
		}
		server.StartTLS()
		g := keyed(server.URL)
		p := usePool(t, g, server, defaultTimeouts)
		g.Warm(t.Context())
		g.Warm(t.Context())
		mustPost(t, g, "first")
		p.client.CloseIdleConnections()
		mustPost(t, g, "second")
		server.Close()
		for _, want := range []string{"HEAD key=false resumed=false connections=1", "POST key=true resumed=false connections=1", "POST key=true resumed=true connections=2"} {
			if got := <-seen; got != want {
				t.Errorf("HTTP/2 %v: got %s, want %s", http2, got, want)
			}
		}
	}
}
