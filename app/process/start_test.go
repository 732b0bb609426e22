package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"testing"

	"patchbay/proxy"
)

const token = "local-token"

// Started as Patchbay, the test binary fails as Patchbay might.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "--background" {
		fmt.Fprintln(os.Stderr, "the disk is full")
		os.Exit(1)
	}
	m.Run()
}

func proving(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, proxy.Proof(token, r.FormValue("nonce"))) }
}

func TestOnlyOurListenerPasses(t *testing.T) {
	ours := httptest.NewServer(proving(token))
	defer ours.Close()
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		want    error
	}{
		"ours":           {proving(token), nil},
		"another user's": {proving("other"), ErrForeign},
		"a web server":   {http.NotFound, ErrForeign},
		"a redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, ours.URL+r.RequestURI, http.StatusFound)
		}, ErrForeign},
		"one that hangs up": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, ErrForeign},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if sent, _ := httputil.DumpRequest(r, true); strings.Contains(string(sent), token) {
				t.Errorf("%s was sent the token", name)
			}
			test.handler(w, r)
		}))
		patchbay := launcher{Address: server.Listener.Addr().String(), Token: token}
		if err := patchbay.ensure(t.Context()); !errors.Is(err, test.want) {
			t.Errorf("%s: %v, want %v", name, err, test.want)
		}
		server.Close()
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestSilentListenerIsForeign(t *testing.T) {
	listener := listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		conn, _ := listener.Accept()
		defer conn.Close()
		_, _ = conn.Read(make([]byte, 1))
		cancel() // stands for the deadline
	}()
	if err := Probe(ctx, listener.Addr().String(), token); !errors.Is(err, ErrForeign) {
		t.Errorf("error = %v", err)
	}
}

func TestFailedStartNamesItsCause(t *testing.T) {
	listener := listen(t)
	listener.Close()
	patchbay := launcher{Binary: Executable(), DataDir: t.TempDir(), Address: listener.Addr().String(), Token: token}
	if err := patchbay.ensure(t.Context()); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("error = %v", err)
	}
}
