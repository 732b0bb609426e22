package anthropic

import "patchbay/proxy/internal/conv"

// Wire describes Anthropic Messages.
func Wire() conv.Wire {
	return conv.Wire{
		Path:                   path,
		Encode:                 Encode,
		Header:                 Header,
		NewDecoder:             NewDecoder,
		NeedsUsedToolsDeclared: true,
		NeedsSafeCallIDs:       true,
	}
}
