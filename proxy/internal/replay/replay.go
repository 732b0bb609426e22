// Package replay decides which of a thread's reasoning state may go to a model.
// State goes back to the model that made it, and to no other.
package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
)

const mostRemembered = 16384

// Store keeps the origins of unmarked state across restarts.
type Store interface {
	// All returns each saved digest with its origin, the oldest first.
	All() iter.Seq2[uint64, string]
	Save(digest uint64, origin string)
}

// Memory knows opaque state by its hash. It is safe for concurrent use.
type Memory struct {
	// origins says which gateway made the state that passed through unmarked. Its first call reads the store.
	origins func() *lru.Cache[uint64, string]
	store   Store
	// rejected holds the signatures that their own model has refused.
	rejected *lru.Cache[uint64, struct{}]
	seed     maphash.Seed
}

// NewMemory returns a Memory that knows what store does. With a nil store it forgets everything at a restart.
func NewMemory(store Store) *Memory {
	rejected, _ := lru.New[uint64, struct{}](mostRemembered) // A cache fails only for a size below one.
	origins := sync.OnceValue(func() *lru.Cache[uint64, string] { return readOrigins(store) })
	return &Memory{origins: origins, store: store, rejected: rejected, seed: maphash.MakeSeed()}
}

func readOrigins(store Store) *lru.Cache[uint64, string] {
	origins, _ := lru.New[uint64, string](mostRemembered)
	if store != nil {
		for digest, origin := range store.All() {
			origins.Add(digest, origin)
		}
	}
	return origins
}

// digest is stored, so unlike Memory.hash it is the same in every run.
func digest(data rawjson.Text) uint64 {
	sum := sha256.Sum256(data)
	return binary.BigEndian.Uint64(sum[:])
}

func (m *Memory) hash(data rawjson.Text) uint64 { return maphash.Bytes(m.seed, data) }

// Allows reports whether a reasoning or compaction item of a request may go to a target.
func (m *Memory) Allows(t *upstream.Target, request *conv.Request, item conv.Item) bool {
	state := item.State
	if len(state.Data) == 0 && state.Kind == conv.Unmarked {
		// This is plain text from another client. OpenAI takes it only if it stored the item itself.
		return t.Wire.TakesPlainReasoning || t.Profile.FullResponses && string(request.Fields.Get("store")) != "false"
	}
	fromFull := state.Kind == conv.Unmarked || state.Kind == conv.FullState
	if fromFull != t.Profile.FullResponses || state.Kind != conv.Unmarked && state.Origin != t.Origin {
		return false
	}
	if len(state.Data) == 0 {
		return true
	}
	// The plan's state is always marked. A summary from before Patchbay may still be its own, and is all that is left of a thread.
	if t.Model.OnPlan() && state.Kind == conv.Unmarked && item.Kind != conv.CompactionItem {
		return false
	}
	if state.Kind == conv.Unmarked {
		if origin, known := m.origins().Peek(digest(state.Data)); known && origin != t.Origin {
			return false
		}
	}
	return item.Kind == conv.CompactionItem || !t.Profile.DropSignatures && !m.rejected.Contains(m.hash(state.Data))
}

// RememberOrigin notes that a full gateway made the unmarked state in an answer.
func (m *Memory) RememberOrigin(t *upstream.Target, answer []conv.Item) {
	for _, item := range answer {
		if item.State.Kind != conv.Unmarked || len(item.State.Data) == 0 {
			continue
		}
		made := digest(item.State.Data)
		m.origins().Add(made, t.Origin)
		if m.store != nil {
			m.store.Save(made, t.Origin)
		}
	}
}

// Reject stops a target's signatures in a history from being sent again, and
// reports whether the thread had lost some that way before.
func (m *Memory) Reject(t *upstream.Target, history []conv.Item) (again bool) {
	for _, item := range history {
		state := item.State
		if item.Kind == conv.ReasoningItem && len(state.Data) > 0 && (state.Origin == "" || state.Origin == t.Origin) {
			seen, _ := m.rejected.ContainsOrAdd(m.hash(state.Data), struct{}{})
			again = again || seen
		}
	}
	return again
}

// Mark returns the mark for a full gateway's state. While it is the only such
// gateway there is none, so that the thread stays one that OpenAI takes directly.
// A ChatGPT plan's state belongs to one account, so it always has the mark.
func Mark(t *upstream.Target, gateways map[string]*gateway.Gateway) string {
	if !t.Profile.FullResponses {
		return ""
	}
	if t.Model.OnPlan() {
		return t.Origin
	}
	for _, other := range gateways {
		if other.URL != t.Gateway.URL && profile.Resolve(other.Preset, profile.Responses, "", other.Flags).FullResponses {
			return t.Origin
		}
	}
	return ""
}
