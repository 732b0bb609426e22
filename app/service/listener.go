package service

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"patchbay/app/process"
	"patchbay/app/product"
)

// listener serves HTTP at one address at a time. Only cutStreams may be called
// concurrently with the other methods.
type listener struct {
	handler http.Handler
	log     *slog.Logger
	server  *http.Server   // nil while it does not listen
	servers sync.WaitGroup // this server, and old ones whose streams still run

	gracePeriod context.Context // ends when old servers must cut their streams
	cutStreams  context.CancelFunc
}

func newListener(handler http.Handler, log *slog.Logger) *listener {
	l := &listener{handler: handler, log: log}
	l.gracePeriod, l.cutStreams = context.WithCancel(context.Background())
	return l
}

type closingKey struct{}

// closing returns a channel that closes once the request's server takes no more
// requests. An answer that never ends by itself must end then.
func closing(r *http.Request) <-chan struct{} {
	return r.Context().Value(closingKey{}).(chan struct{})
}

func (l *listener) address() string {
	if l.server == nil {
		return ""
	}
	return l.server.Addr
}

// moveTo listens at address. If that fails the listener stays where it is.
// Streams at the old address run to their end.
func (l *listener) moveTo(address string) error {
	if l.address() == address {
		return nil
	}
	port, err := process.Listen(address)
	if err != nil {
		return err
	}
	l.shutDownServer()
	closed := make(chan struct{})
	server := &http.Server{
		Addr: address, Handler: l.handler, ReadHeaderTimeout: 30 * time.Second,
		ErrorLog: slog.NewLogLogger(l.log.Handler(), slog.LevelError),
		BaseContext: func(net.Listener) context.Context {
			return context.WithValue(context.Background(), closingKey{}, closed)
		},
	}
	server.RegisterOnShutdown(func() { close(closed) })
	l.server = server
	l.servers.Go(func() { _ = server.Serve(port) })
	l.log.Info("listening", "address", address, "version", product.Version)
	return nil
}

func (l *listener) shutDownServer() {
	if server := l.server; server != nil {
		l.servers.Go(func() {
			if server.Shutdown(l.gracePeriod) != nil {
				_ = server.Close()
			}
		})
	}
	l.server = nil
}

// close returns once every stream has ended or been cut.
func (l *listener) close() {
	l.shutDownServer()
	l.servers.Wait()
}
