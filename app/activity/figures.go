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

// Speed returns output tokens a second, from the first token on.
func Speed(r record.Record) (perSecond float64, known bool) {
	output, writing := Writing(r.Attempts)
	if writing == 0 {
		return 0, false
	}
	return float64(output) / writing.Seconds(), true
}

// Writing sums the output of attempts and the time in which it was written. It
// leaves out an answer that arrived in one piece, whose speed cannot be seen.
func Writing(attempts []record.Attempt) (output int64, writing time.Duration) {
	for _, a := range attempts {
		if took := a.Duration - a.FirstToken; a.Usage != nil && a.FirstToken > 0 && took >= 20*time.Millisecond {
			output, writing = output+a.Usage.Output, writing+took
		}
	}
	return output, writing
}

// Cost sums the attempts whose cost is known, in US dollars.
func Cost(attempts []record.Attempt) (dollars float64, known bool) {
	for _, a := range attempts {
		if a.Cost != nil {
			dollars, known = dollars+*a.Cost, true
		}
	}
	return dollars, known
}

// Repairs counts what Patchbay had to mend in a request or its answer.
func Repairs(r record.Record) (count int) {
	for _, note := range r.Notes {
		if note.Kind == record.Repair {
			count++
		}
	}
	return count
}

// Routine reports whether a note is of a kind that healthy requests have, such as
// a tool that the model cannot use. Lists of requests leave such notes out.
func Routine(note record.Note) bool { return note.Kind == record.Drop || note.Kind == record.Route }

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
