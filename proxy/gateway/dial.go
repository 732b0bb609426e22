package gateway

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 15 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return bulkConn{conn}, nil
}

// bulkConn sends a plain HTTP body in large writes. The transport's own are of
// 32 KB, whatever its WriteBufferSize, and each one wakes the gateway.
type bulkConn struct{ net.Conn }

type bulkBuffer [256 << 10]byte

var bulkBuffers = sync.Pool{New: func() any { return new(bulkBuffer) }}

func (c bulkConn) ReadFrom(body io.Reader) (int64, error) {
	buffer := bulkBuffers.Get().(*bulkBuffer)
	defer bulkBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, body, buffer[:])
}
