package route

import (
	"cmp"
	"net/http"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const (
	turnHeader     = "X-Codex-Turn-Metadata"
	guardianPrefix = "guardian:"
)

// Caller is what a request says about who sends it, and why.
type Caller struct {
	Role    record.Kind
	IsCodex bool
	// Thread identifies the request's thread, or is empty.
	Thread   string
	CacheKey string
	// Parents are the names under which the thread that asks for a review may be known.
	Parents []string
}

// Identify reads Codex's headers. Any other client is taken to ask for an ordinary turn.
func Identify(header http.Header, request *conv.Request) Caller {
	cacheKey := conv.Clip(request.CacheKey, conv.LongestName)
	return Caller{
		Role:     roleOf(header, request),
		IsCodex:  header.Get(turnHeader) != "",
		Thread:   conv.Clip(cmp.Or(header.Get("Thread-Id"), request.CacheKey, header.Get("Session-Id")), conv.LongestName),
		CacheKey: cacheKey,
		Parents:  []string{header.Get("X-Codex-Parent-Thread-Id"), strings.TrimPrefix(cacheKey, guardianPrefix)},
	}
}

func roleOf(header http.Header, request *conv.Request) record.Kind {
	var turn struct {
		RequestKind  string `json:"request_kind"`
		ThreadSource string `json:"thread_source"`
	}
	_ = rawjson.Decode([]byte(header.Get(turnHeader)), &turn) // Other clients send none.
	agent := header.Get("X-Openai-Subagent")
	switch {
	case agent == "guardian", strings.HasPrefix(request.CacheKey, guardianPrefix):
		return record.Guardian
	case request.Compact, turn.RequestKind == "compaction":
		return record.Compaction
	case turn.ThreadSource == "thread_title":
		return record.Title
	case agent == "review":
		return record.Review
	case agent != "":
		return record.SubAgent
	}
	return record.Turn
}
