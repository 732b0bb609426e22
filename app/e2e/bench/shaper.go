//go:build linux

package main

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// The link of a home or an office that is far from its gateway.
const (
	roundTrip       = 150 * time.Millisecond
	uplinkPerSecond = 8_000_000 / 8 // bytes
)

// shaper relays loopback connections with that delay and uplink. It loses nothing and has no slow start.
type shaper struct {
	address  string
	uploaded atomic.Int64

	lock       sync.Mutex
	uplinkFree time.Time // All connections share the uplink.
}

func startShaper(target string) (*shaper, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &shaper{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.relay(client, target)
		}
	}()
	return s, nil
}

func (s *shaper) relay(client net.Conn, target string) {
	time.Sleep(roundTrip) // This stands for TCP's handshake.
	server, err := net.Dial("tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	go carry(client, server, func(int) time.Time { return time.Now() })
	carry(server, client, s.upload)
}

// upload returns when that many more bytes will have left.
func (s *shaper) upload(size int) time.Time {
	s.uploaded.Add(int64(size))
	s.lock.Lock()
	defer s.lock.Unlock()
	if now := time.Now(); s.uplinkFree.Before(now) {
		s.uplinkFree = now
	}
	s.uplinkFree = s.uplinkFree.Add(time.Duration(size) * time.Second / uplinkPerSecond)
	return s.uplinkFree
}

// carry delivers each piece half a round trip after it has left.
func carry(to, from net.Conn, leaves func(size int) time.Time) {
	type piece struct {
		data    []byte
		arrives time.Time
	}
	inFlight := make(chan piece, 1024)
	go func() {
		defer close(inFlight)
		for {
			data := make([]byte, 16<<10)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			inFlight <- piece{data[:n], leaves(n).Add(roundTrip / 2)}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.arrives))
		_, _ = to.Write(p.data) // A side that has gone ends the other copy.
	}
	_ = to.Close()
}
