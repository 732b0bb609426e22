package gateway

import (
	"net"
	"syscall"
	"time"
)

// limitRetransmission has the system give up on data that stays unacknowledged. Keep-alive
// probes are not sent while any does, and the system's own limit is up to fifteen minutes.
func limitRetransmission(limit time.Duration) func(network, address string, socket syscall.RawConn) error {
	return func(_, address string, socket syscall.RawConn) error {
		// Loopback loses nothing, and a busy local server may leave a large request unread for long.
		if host, _, _ := net.SplitHostPort(address); isLoopback(host) {
			return nil
		}
		return socket.Control(func(descriptor uintptr) {
			_ = setRetransmissionLimit(descriptor, limit) // The connection works without it.
		})
	}
}
