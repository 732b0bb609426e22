package proxytest

import (
	"net/http"
	"sync/atomic"
	"time"
)

// Script chooses the reply to a request that passed the gateway's checks. It is
// called concurrently.
type Script func(*Request) Reply

// InOrder plays the replies one after another, then repeats the last.
func InOrder(replies ...Reply) Script {
	var played atomic.Int64
	return func(*Request) Reply {
		return replies[min(int(played.Add(1)), len(replies))-1]
	}
}

// Reply is an answer, or a way to fail.
type Reply struct {
	Reasoning string // signed on wires that sign
	Redacted  bool   // add a redacted thinking block on the Anthropic wire
	Text      string
	Calls     []Call
	Usage     *Usage // nil: estimated at four bytes a token
	NoUsage   bool
	Finish    Finish

	Error       *Error // an HTTP error, and nothing else
	StreamError *Error // sent in the stream, after the content
	Break       Break  // what happens after the content, in place of a proper end
	Raw         string // the whole body, as is; set Content-Type in Header if it is no event stream
	Header      http.Header
	Whole       bool // answer with one JSON object, even if a stream was asked for

	Delay     time.Duration   // before the headers
	Pace      time.Duration   // between events
	Hold      <-chan struct{} // after the content, wait until this is closed
	ChunkSize int             // characters in a delta; 0 means 8
}

// Call is a tool call, in a Reply or in a request's history.
type Call struct {
	ID        string // in a Reply, empty means a fresh one
	Name      string // in a Reply, looked up with Request.Tool, and sent as is if no tool matches
	Namespace string // in history on the Responses wire
	Arguments string // JSON, sent as is
	Input     string // for a freeform tool; wrapped in its one parameter if it was declared as a function
	Signature string // in history: the call's thought signature

	kind string // the Type of the tool
}

// Calling is a reply of one call.
func Calling(name, arguments string) Reply {
	return Reply{Calls: []Call{{Name: name, Arguments: arguments}}}
}

// Usage counts tokens. Input includes Cached and CacheWrite; Output includes
// Reasoning. The Anthropic wire does not report Reasoning, and it alone reports CacheWrite.
type Usage struct{ Input, Cached, CacheWrite, Output, Reasoning int }

// Finish is why an answer ended.
type Finish int

// The reasons to end.
const (
	Natural Finish = iota
	Length
	Filtered
)

// Break is a way for a stream to go wrong.
type Break int

// The breaks.
const (
	Unbroken Break = iota
	Cut            // the body ends cleanly, with no finish
	Reset          // the connection drops
	Stall          // silence until the client hangs up
	Endless        // keep-alive comments until the client hangs up
	Garbage        // an event that is not JSON, then the body ends
)
