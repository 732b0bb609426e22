package proxy

import (
	"net/http"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/anthropic"
	"patchbay/proxy/internal/chat"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/native"
	"patchbay/proxy/profile"
)

// codec is how one wire is spoken.
type codec struct {
	path   string
	encode func(*conv.Prompt) [][]byte
	header func(*conv.Prompt) http.Header // nil: the wire needs none
	decode func(*conv.Prompt, conv.Sink) conv.Decoder
}

func codecFor(wire profile.Wire) codec {
	switch wire {
	case profile.Anthropic:
		return codec{"/messages", anthropic.Encode, anthropic.Header, anthropic.NewDecoder}
	case profile.Responses:
		return codec{"/responses", native.Encode, nil, native.NewDecoder}
	}
	return codec{"/chat/completions", chat.Encode, nil, chat.NewDecoder}
}

// target is a model on its gateway, with the wire and quirks in force.
type target struct {
	model   *catalog.Model
	gateway *gateway.Gateway
	lessons []profile.Lesson

	wire profile.Wire
	// probing is set while the wire is Responses only because auto tries that first.
	probing   bool
	noCompact bool
	profile   profile.Profile
	origin    string
}

func newTarget(model *catalog.Model, g *gateway.Gateway, lessons []profile.Lesson) *target {
	t := &target{model: model, gateway: g, lessons: lessons, wire: model.Wire}
	if t.wire == "" {
		t.wire = g.WireFor(model.ID)
	}
	if t.probing = t.wire == profile.Auto; t.probing {
		t.wire = profile.Responses
	}
	for _, lesson := range lessons {
		if lesson.Flag == profile.WireFlag && t.probing {
			t.wire, t.probing = profile.Chat, false
		}
		t.noCompact = t.noCompact || lesson.Flag == profile.CompactFlag
	}
	t.profile = profile.Resolve(g.Preset, t.wire, model.ID, g.Flags, model.Flags)
	for _, lesson := range lessons {
		t.profile.Learn(lesson)
	}
	t.profile.FullResponses = t.profile.FullResponses && t.wire == profile.Responses
	if t.origin = conv.Origin(g.URL, model.ID); t.profile.FullResponses {
		// OpenAI's encrypted state is good for all its models.
		t.origin = conv.Origin(g.URL, "")
	}
	return t
}

// with returns the target as it would be after one more lesson.
func (t *target) with(lesson profile.Lesson) *target {
	return newTarget(t.model, t.gateway, append(t.lessons[:len(t.lessons):len(t.lessons)], lesson))
}

func (t *target) seesImages() bool { return t.model.SeesImages() && !t.profile.NoImages }
