package proxy

import (
	"math/bits"
	"sync"

	"patchbay/proxy/gateway"
)

// bufferPools has a pool for each power of two, so that a small request holds no
// large buffer. Pooling more than 8 MiB would raise the peak of memory for little gain.
var bufferPools [24]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(size)) }

// buffers are the two copies of a thread that an exchange holds: as it came, and
// as it goes out. Collecting them anew for each request would cost more than parsing them.
type buffers struct {
	taken []*[]byte
	loan  gateway.Loan
}

// take returns an empty buffer. Those for retries are left to the collector.
func (b *buffers) take(size int) []byte {
	class := sizeClass(size)
	if len(b.taken) == 2 || class >= len(bufferPools) {
		return make([]byte, 0, size)
	}
	buffer, _ := bufferPools[class].Get().(*[]byte)
	if buffer == nil || cap(*buffer) < size {
		buffer = new(make([]byte, 0, min(size+size/8, 1<<class-1))) // threads grow
	}
	b.taken = append(b.taken, buffer)
	return *buffer
}

// release ends the life of every slice of the request.
func (b *buffers) release() {
	b.loan.End()
	for _, buffer := range b.taken {
		bufferPools[sizeClass(cap(*buffer))].Put(buffer)
	}
	b.taken = nil
}
