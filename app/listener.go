package app

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"patchbay/app/instance"
)

// relistenAfter is the wait between attempts on a taken port.
const relistenAfter = 2 * time.Second

type closingKey struct{}

// closing tells an endless answer that its server takes no more requests.
func closing(r *http.Request) <-chan struct{} {
	return r.Context().Value(closingKey{}).(chan struct{})
}

// listen moves the proxy to address. If that fails it stays where it is.
// Streams at the old address run to their end.
func (s *Service) listen(address string) error {
	if s.server != nil && s.server.Addr == address {
		return nil
	}
	listener, err := bind(address)
	if err != nil {
		return err
	}
	s.retireServer()
	closed := make(chan struct{})
	server := &http.Server{
		Addr: address, Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: 30 * time.Second,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelError),
		BaseContext: func(net.Listener) context.Context {
			return context.WithValue(context.Background(), closingKey{}, closed)
		},
	}
	server.RegisterOnShutdown(func() { close(closed) })
	s.server = server
	s.servers.Go(func() { _ = server.Serve(listener) })
	s.log.Info("listening", "address", address, "version", Version)
	return nil
}

func (s *Service) retireServer() {
	if server := s.server; server != nil {
		s.servers.Go(func() {
			if server.Shutdown(s.patience) != nil {
				_ = server.Close()
			}
		})
	}
	s.server = nil
}

// followAddress listens where the settings say, and tells other processes and
// Codex where that is.
func (s *Service) followAddress() error {
	state := s.state.Load()
	if state.SettingsErr != nil && len(state.Settings.Gateways) == 0 {
		return state.SettingsErr // with nothing to fall back on, even the address is a guess
	}
	err := s.listen(state.Settings.Listen)
	now := instance.Info{}
	if s.server != nil {
		now.Address = s.server.Addr
	}
	if s.setProblem(listening, err); err != nil {
		now.Problem = err.Error()
		s.relisten.Reset(relistenAfter)
	}
	before := s.published.Swap(&now)
	if before == nil || *before != now {
		s.setProblem(publishing, s.claim.Publish(now))
	}
	if now.Address != "" && (before == nil || before.Address != now.Address) {
		s.setProblem(mending, s.mendCodex(now.Address))
	}
	return err
}
