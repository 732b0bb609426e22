package proxy

import (
	"math/bits"
	"sync"

	"patchbay/proxy/gateway"
)

// bufferPools has a pool for each power of two, so that a small request holds no
// large buffer. Pooling more than 16 MiB would raise the peak of memory for little gain.
var bufferPools [25]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(size)) }

// buffer holds an exchange's one copy of the thread. Collecting it anew for each
// request would cost more than parsing it.
type buffer struct {
	pooled *[]byte
	loan   gateway.Loan
}

// take returns the buffer, empty.
func (b *buffer) take(size int) []byte {
	class := sizeClass(size)
	if class >= len(bufferPools) {
		return make([]byte, 0, size)
	}
	if b.pooled, _ = bufferPools[class].Get().(*[]byte); b.pooled == nil || cap(*b.pooled) < size {
		b.pooled = new(make([]byte, 0, min(size+size/8, 1<<class-1))) // threads grow
	}
	return *b.pooled
}

// release ends the life of every slice of the request.
func (b *buffer) release() {
	b.loan.End()
	if b.pooled != nil {
		bufferPools[sizeClass(cap(*b.pooled))].Put(b.pooled)
	}
}
