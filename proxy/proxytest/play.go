package proxytest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func play(w http.ResponseWriter, r *Request, codec codec, reply Reply) {
	r.sleep(reply.Delay)
	w.Header().Set("Content-Type", "text/event-stream")
	maps.Copy(w.Header(), reply.Header)
	switch {
	case reply.Error != nil:
		writeError(w, r.Wire, reply.Error)
	case reply.Raw != "":
		send(w, reply.Raw)
		breakOff(w, r, reply.Break)
	case r.Stream && !reply.Whole:
		playStream(w, r, codec, reply)
	case reply.StreamError != nil:
		writeError(w, r.Wire, reply.StreamError)
	case reply.Break != Unbroken:
		body := codec.whole(r, reply)
		writeJSON(w, http.StatusOK, body[:len(body)/2])
		breakOff(w, r, reply.Break)
	default:
		r.await(reply.Hold)
		writeJSON(w, http.StatusOK, codec.whole(r, reply))
	}
}

func playStream(w http.ResponseWriter, r *Request, codec codec, reply Reply) {
	content, ending := codec.stream(r, reply)
	for _, event := range content {
		send(w, event)
		r.sleep(reply.Pace)
	}
	r.await(reply.Hold)
	switch {
	case reply.StreamError != nil:
		send(w, codec.errorEvent(reply.StreamError.on(r.Wire)))
	case reply.Break != Unbroken:
		breakOff(w, r, reply.Break)
	default:
		for _, event := range ending {
			send(w, event)
		}
	}
}

func breakOff(w http.ResponseWriter, r *Request, how Break) {
	switch how {
	case Reset:
		panic(http.ErrAbortHandler)
	case Stall:
		<-r.Done
	case Endless:
		for r.sleep(10 * time.Millisecond) {
			send(w, ": keep-alive\n\n")
		}
	case Garbage:
		send(w, "data: <html>\xff\x00{\"bad gateway\n\n")
	}
}

// sleep reports whether the client is still there after d.
func (r *Request) sleep(d time.Duration) bool {
	if d == 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-r.Done:
		return false
	}
}

func (r *Request) await(hold <-chan struct{}) {
	if hold != nil {
		select {
		case <-hold:
		case <-r.Done:
		}
	}
}

// send ignores errors: a client that has gone shows in Request.Done.
func send(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func writeJSON(w http.ResponseWriter, status int, body jsontext.Value) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	send(w, string(body))
}

// deltas splits text as a stream would.
func (reply Reply) deltas(text string) []string {
	var pieces []string
	for piece := range slices.Chunk([]rune(text), cmp.Or(reply.ChunkSize, 8)) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// fill puts the JSON form of each value in place of a %s, so that the code
// reads like the wire.
func fill(template string, values ...any) jsontext.Value {
	encoded := make([]any, len(values))
	for i, value := range values {
		text, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			panic(fmt.Sprintf("proxytest: the script holds a value that is not JSON: %v", err))
		}
		encoded[i] = text
	}
	return fmt.Appendf(nil, template, encoded...)
}

// merge joins the members of JSON objects.
func merge(objects ...jsontext.Value) jsontext.Value {
	joined := jsontext.Value("{")
	for _, object := range objects {
		if len(object) <= len("{}") {
			continue
		}
		if len(joined) > 1 {
			joined = append(joined, ',')
		}
		joined = append(joined, object[1:len(object)-1]...)
	}
	return append(joined, '}')
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// namedEvent is a server-sent event whose data repeats its name as "type".
func namedEvent(name string, members ...jsontext.Value) string {
	return fmt.Sprintf("event: %s\ndata: %s\n\n", name, merge(fill(`{"type":%s}`, name), merge(members...)))
}
