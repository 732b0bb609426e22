package gemini

import "patchbay/proxy/internal/conv"

// Wire describes Gemini's generateContent.
func Wire() conv.Wire {
	return conv.Wire{Path: path, Encode: encode, NewDecoder: newDecoder, HasJSONMode: true, RefusesFormat: refusesFormat}
}
