package conv

import (
	"bytes"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// MarkUnknown flags the counts that a gateway's usage does not mention under any spelling.
func MarkUnknown(counted *record.Usage, reported rawjson.Value) {
	counted.CacheUnknown = !bytes.Contains(reported, []byte("cache"))
	counted.ReasoningUnknown = !bytes.Contains(reported, []byte("reasoning_tokens")) && !bytes.Contains(reported, []byte("thinking_tokens"))
}
