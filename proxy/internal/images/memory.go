package images

import (
	"hash/maphash"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

const (
	mostRemembered = 4096
	// mostScaledBytes is twice what the most generous gateway with a limit takes in one request.
	mostScaledBytes = 64 << 20
	// keepScaled is how long after their last use scaled images are given back to the system.
	keepScaled = 15 * time.Minute
)

// Memory spares a thread the scaling of its images on every turn, and knows which
// images a gateway has refused. Losing it costs only time. It is safe for concurrent use.
type Memory struct {
	seed    maphash.Seed
	refused *lru.Cache[refusal, struct{}]
	// sizes outlives scaled, since an image that has given way still counts for when the others do.
	sizes *lru.Cache[scaling, int]

	// mu also lets only one image be decoded at a time, which bounds the memory that this takes.
	mu          sync.Mutex
	scaled      *lru.Cache[scaling, rawjson.Text]
	scaledBytes int
	release     *time.Timer
}

type refusal struct {
	origin string
	image  uint64
}

type scaling struct {
	image  uint64
	limits limits
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory {
	m := &Memory{seed: maphash.MakeSeed()}
	// A cache fails only for a size below one.
	m.refused, _ = lru.New[refusal, struct{}](mostRemembered)
	m.sizes, _ = lru.New[scaling, int](mostRemembered)
	m.scaled, _ = lru.NewWithEvict(mostRemembered, func(_ scaling, text rawjson.Text) { m.scaledBytes -= len(text) })
	return m
}

func (m *Memory) hash(image conv.Part) uint64 { return maphash.Bytes(m.seed, image.Text) }

func (m *Memory) isRefused(origin string, image conv.Part) bool {
	return m.refused.Len() > 0 && m.refused.Contains(refusal{origin, m.hash(image)})
}

// sizeWithin returns the bytes that an image takes once it is within the limits.
func (m *Memory) sizeWithin(image conv.Part, l limits) int {
	if !l.exceededBy(image) {
		return len(image.Text)
	}
	if size, known := m.sizes.Get(scaling{m.hash(image), l}); known {
		return size
	}
	if scaled := m.scaledTo(image, l); scaled != nil {
		return len(scaled)
	}
	return len(image.Text)
}

// scaledTo returns an image's data URL within the limits, or nil if it is within them already or cannot be decoded.
func (m *Memory) scaledTo(image conv.Part, l limits) rawjson.Text {
	if !l.exceededBy(image) {
		return nil
	}
	key := scaling{m.hash(image), l}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.release == nil {
		m.release = time.AfterFunc(keepScaled, m.releaseScaled)
	}
	m.release.Reset(keepScaled)
	if scaled, known := m.scaled.Get(key); known {
		return scaled
	}
	scaled := scale(image, l)
	m.scaled.Add(key, scaled)
	if scaled != nil {
		m.sizes.Add(key, len(scaled))
	}
	for m.scaledBytes += len(scaled); m.scaledBytes > mostScaledBytes; {
		m.scaled.RemoveOldest()
	}
	return scaled
}

func (m *Memory) releaseScaled() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scaled.Purge()
}
