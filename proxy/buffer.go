package proxy

import (
	"math/bits"
	"sync"

	"patchbay/proxy/internal/conv"
)

// bufferPools has a pool for each power of two, so that a small request holds no
// large buffer. Pooling more than 16 MiB would raise the peak of memory for little gain.
var bufferPools [25]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(size)) }

// buffer holds an exchange's one copy of the thread, and the items that point
// into it. Collecting them anew for each request would cost more than parsing them.
type buffer struct {
	body  []byte
	items []conv.Item
}

// takeBuffer returns an empty buffer with room for size bytes.
func takeBuffer(size int) *buffer {
	if class := sizeClass(size); class < len(bufferPools) {
		if pooled, _ := bufferPools[class].Get().(*buffer); pooled != nil && cap(pooled.body) >= size {
			return pooled
		}
		size = min(size+size/8, 1<<class-1) // threads grow
	}
	return &buffer{body: make([]byte, 0, size)}
}

// release ends the life of every slice of the request.
func (b *buffer) release() {
	if b == nil {
		return
	}
	if class := sizeClass(cap(b.body)); class < len(bufferPools) {
		clear(b.items)
		b.items = b.items[:0]
		bufferPools[class].Put(b)
	}
}
