package e2e

import (
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// restartableServer is a gateway that can refuse connections for a while.
type restartableServer struct {
	t       *testing.T
	address string
	handler http.Handler

	mu      sync.Mutex
	server  *http.Server
	stopped bool
}

func (h *home) addRestartable(name string, up upstream, g *proxytest.Gateway) *restartableServer {
	g.Wires, g.Dialect.HalfNative = []profile.Wire{up.wire}, up.half
	s := &restartableServer{t: h.t, address: freeAddress(h.t), handler: g}
	s.listen()
	h.t.Cleanup(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopped = true
		_ = s.server.Close()
	})
	args := []string{"gateway", "add", name, "--url", "http://" + s.address + "/v1", "--protocol", string(up.wire), "--key-env", keyVariable}
	if up.preset != "" {
		args = append(args, "--preset", up.preset)
	}
	h.run(args...)
	return s
}

func (s *restartableServer) listen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return
	}
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		s.t.Error(err)
		s.server = &http.Server{}
		return
	}
	server := &http.Server{Handler: s.handler}
	s.server = server
	go func() { _ = server.Serve(listener) }() // It ends when the server is closed.
}

// goDown drops every connection, and listens again after a pause.
func (s *restartableServer) goDown(pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.server.Close()
	time.AfterFunc(pause, s.listen)
}
