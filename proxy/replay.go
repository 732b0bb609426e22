package proxy

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/profile"
)

// replays reports whether a reasoning or compaction item may go to a target.
// State goes back to the model that made it, and to no other.
func (d *dialogue) replays(t *target, item conv.Item) bool {
	state, memory := item.State, d.server.memory
	if len(state.Data) == 0 && state.Kind == conv.Unmarked {
		// Plain text from another client; OpenAI takes it only if it stored the item itself.
		return t.wire == profile.Chat || t.profile.FullResponses && string(d.asking.Fields.Get("store")) != "false"
	}
	fromFull := state.Kind == conv.Unmarked || state.Kind == conv.FullState
	if fromFull != t.profile.FullResponses || state.Kind != conv.Unmarked && state.Origin != t.origin {
		return false
	}
	if len(state.Data) == 0 {
		return true
	}
	hash := memory.hash(state.Data)
	if maker, known := memory.makers.Peek(hash); known && maker != t.origin {
		return false
	}
	return item.Kind == conv.CompactionItem || !t.profile.DropSignatures && !memory.spoiled.Contains(hash)
}

// markFor returns the mark for a full gateway's state. While it is the only such
// gateway there is none, so that the thread stays one that OpenAI takes directly.
func (d *dialogue) markFor(t *target) string {
	if !t.profile.FullResponses {
		return ""
	}
	for _, other := range d.config.Gateways {
		if other.URL != t.gateway.URL && profile.Resolve(other.Preset, profile.Responses, "", other.Flags).FullResponses {
			return t.origin
		}
	}
	return ""
}

// noteMakers remembers whose the opaque state is that has passed through unmarked.
func (d *dialogue) noteMakers(t *target, since responses.Mark) {
	for _, item := range responses.ReadItems(d.answer.Output()[since.Items:]) {
		if len(item.State.Data) > 0 {
			d.server.memory.makers.Add(d.server.memory.hash(item.State.Data), t.origin)
		}
	}
}

// spoil stops the request's signatures from being replayed again, and reports
// whether the thread had lost some that way before.
func (d *dialogue) spoil(t *target) (again bool) {
	for _, item := range d.asking.Items {
		if state := item.State; item.Kind == conv.ReasoningItem && len(state.Data) > 0 && (state.Origin == "" || state.Origin == t.origin) {
			seen, _ := d.server.memory.spoiled.ContainsOrAdd(d.server.memory.hash(state.Data), struct{}{})
			again = again || seen
		}
	}
	return again
}
