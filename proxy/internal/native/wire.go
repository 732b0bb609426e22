package native

import "patchbay/proxy/internal/conv"

// Wire describes the Responses API.
func Wire() conv.Wire {
	return conv.Wire{
		Path:               path,
		Encode:             Encode,
		NewDecoder:         NewDecoder,
		KeepsConversations: true,
		HasHostedTools:     true,
		HasAgentMessages:   true,
		HasJSONMode:        true,
	}
}

func path(p *conv.Prompt) string {
	if p.Request.CompactEndpoint {
		return "/responses/compact"
	}
	return "/responses"
}
