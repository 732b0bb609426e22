// Package replay decides which of a thread's reasoning state may go to a model.
// State goes back to the model that made it, and to no other.
package replay

import (
	"hash/maphash"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
)

const mostRemembered = 16384

// Memory knows opaque state by its hash. Losing it costs at most a retry. It is safe for concurrent use.
type Memory struct {
	// origins says which gateway made the state that passed through unmarked.
	origins *lru.Cache[uint64, string]
	// rejected holds the signatures that their own model has refused.
	rejected *lru.Cache[uint64, struct{}]
	seed     maphash.Seed
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory {
	// A cache fails only for a size below one.
	origins, _ := lru.New[uint64, string](mostRemembered)
	rejected, _ := lru.New[uint64, struct{}](mostRemembered)
	return &Memory{origins: origins, rejected: rejected, seed: maphash.MakeSeed()}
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
	hash := m.hash(state.Data)
	if origin, known := m.origins.Peek(hash); known && origin != t.Origin {
		return false
	}
	return item.Kind == conv.CompactionItem || !t.Profile.DropSignatures && !m.rejected.Contains(hash)
}

// RememberOrigin notes that a full gateway made the state in an answer.
func (m *Memory) RememberOrigin(t *upstream.Target, answer []conv.Item) {
	for _, item := range answer {
		if len(item.State.Data) > 0 {
			m.origins.Add(m.hash(item.State.Data), t.Origin)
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
