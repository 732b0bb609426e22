package proxy

import (
	"sync"

	"patchbay/proxy/gateway"
)

var bufferPool sync.Pool

// buffers are the two copies of a thread that an exchange holds: as it came, and
// as it goes out. Collecting them anew for each request would cost more than parsing them.
type buffers struct {
	taken []*[]byte
	loan  gateway.Loan
}

// take returns an empty buffer. Those for retries are left to the collector.
func (b *buffers) take(size int) []byte {
	if len(b.taken) == 2 {
		return make([]byte, 0, size)
	}
	buffer, _ := bufferPool.Get().(*[]byte)
	if buffer == nil || cap(*buffer) < size {
		buffer = new(make([]byte, 0, size+size/8)) // threads grow
	}
	b.taken = append(b.taken, buffer)
	return *buffer
}

// release ends the life of every slice of the request.
func (b *buffers) release() {
	b.loan.End()
	for _, buffer := range b.taken {
		bufferPool.Put(buffer)
	}
	b.taken = nil
}
