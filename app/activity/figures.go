package activity

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"patchbay/proxy/record"
)

// Model returns the slug that served a request, or else the one that it asked for.
func Model(r record.Record) string {
	if r.Gateway == "" {
		return r.Requested
	}
	return r.Gateway + "/" + r.Model
}

// Speed returns output tokens a second, from the first token on. An answer that
// arrives in one piece has none.
func Speed(r record.Record) (perSecond float64, known bool) {
	writing := r.Duration - r.FirstToken
	if r.Usage == nil || r.FirstToken == 0 || writing < 20*time.Millisecond {
		return 0, false
	}
	return float64(r.Usage.Output) / writing.Seconds(), true
}

// CacheShare returns the part of the input, from 0 to 1, that came from a cache.
func CacheShare(r record.Record) (share float64, known bool) {
	if r.Usage == nil || r.Usage.Input == 0 || r.Usage.CacheUnknown {
		return 0, false
	}
	return float64(r.Usage.Cached) / float64(r.Usage.Input), true
}

// JSON returns the options with which records are read and written.
func JSON() json.Options {
	return json.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
}
