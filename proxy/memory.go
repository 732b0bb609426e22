package proxy

import (
	"hash/maphash"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"patchbay/proxy/internal/rawjson"
)

// memory is what the server keeps between requests. All of it is bounded, none of
// it is conversation, and losing it costs at most a retry.
type memory struct {
	lessons lessonBook
	threads *lru.Cache[string, threadHome]
	// cooling maps a gateway's name to the time.Time until which it is tried last.
	cooling sync.Map
	// makers maps opaque reasoning that passed through unmarked to its origin.
	makers *lru.Cache[uint64, string]
	// spoiled holds signatures that their own model has refused.
	spoiled      *lru.Cache[uint64, struct{}]
	descriptions *lru.Cache[uint64, rawjson.Text]
	describing   singleflight.Group
	seed         maphash.Seed
}

// threadHome is the model that last served a thread, and so has its prompt cached.
type threadHome struct {
	asked, serving string // slugs
	at             time.Time
	// window is the largest that Codex may believe the thread has.
	window int
	// moved is set once the thread has changed model, and rescued from an overflow's compaction until the next answer.
	moved, rescued bool
}

func newMemory() *memory {
	return &memory{
		threads:      newCache[string, threadHome](4096),
		makers:       newCache[uint64, string](16384),
		spoiled:      newCache[uint64, struct{}](16384),
		descriptions: newCache[uint64, rawjson.Text](1024),
		seed:         maphash.MakeSeed(),
	}
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}

func (m *memory) hash(text rawjson.Text) uint64 { return maphash.Bytes(m.seed, text) }
