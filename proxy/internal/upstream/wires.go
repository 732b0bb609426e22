// Package upstream makes one attempt: Encode writes a request for one model, and
// Send delivers it and streams the reply. Neither keeps state, nor ever tries again.
package upstream

import (
	"patchbay/proxy/internal/anthropic"
	"patchbay/proxy/internal/chat"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/gemini"
	"patchbay/proxy/internal/native"
	"patchbay/proxy/profile"
)

// wireNamed is the table of wires.
func wireNamed(name profile.Wire) conv.Wire {
	switch name {
	case profile.Anthropic:
		return anthropic.Wire()
	case profile.Gemini:
		return gemini.Wire()
	case profile.Responses:
		return native.Wire()
	}
	return chat.Wire()
}
