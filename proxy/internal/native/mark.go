package native

import (
	"bytes"
	"regexp"
	"sync"

	"patchbay/proxy/internal/conv"
)

// Quotes inside a JSON string are escaped, so this matches nothing but the member itself.
var encryptedMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("encrypted_content"\s*:\s*")([^"])`) })

// mark puts an origin before all encrypted content in an event, and changes nothing else.
func mark(event []byte, origin string) []byte {
	if !bytes.Contains(event, []byte(`"encrypted_content"`)) {
		return event
	}
	header := conv.State{Origin: origin, Kind: conv.FullState}.Encode()
	return encryptedMember().ReplaceAll(event, []byte("${1}"+string(header)+"${2}"))
}
