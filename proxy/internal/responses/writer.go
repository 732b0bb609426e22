package responses

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// A client that reads nothing for this long has gone.
const writeLimit = 2 * time.Minute

// Writer turns events into a response. It owns ids, indexes, sequence numbers and
// the single terminal event. A non-streaming answer is its final object. It is
// used by one goroutine, beside that of KeepAlive.
type Writer struct {
	// Origin marks the reasoning state of the model that is answering.
	Origin string

	client   http.ResponseWriter // nil when Patchbay asks for itself
	request  *conv.Request
	settings rawjson.Object
	id       string
	created  int64

	mu       sync.Mutex
	events   rawjson.Builder // not yet flushed
	sequence int64
	opened   bool // response.created is out
	closed   bool
	quiet    bool // nothing was sent since the last heartbeat
	deadline time.Time

	open     openItem
	output   []rawjson.Value
	steps    int // items begun and events relayed
	answered bool
}

// NewWriter returns the writer for one request. With a nil client it only collects.
func NewWriter(client http.ResponseWriter, request *conv.Request) *Writer {
	return &Writer{client: client, request: request, settings: settings(request), id: conv.NewID("resp"), created: time.Now().Unix(), quiet: true}
}

// Mark is a point in an answer.
type Mark struct {
	items    int // finished ones
	steps    int
	answered bool
}

// Mark returns the present point.
func (w *Writer) Mark() Mark { return Mark{len(w.output), w.steps, w.answered} }

// Rewind forgets the output since a mark, for another attempt. It reports false
// if the client has seen some of it.
func (w *Writer) Rewind(to Mark) bool {
	if w.steps > to.steps && w.streams() {
		return false
	}
	w.output, w.open, w.answered = w.output[:to.items], openItem{}, to.answered
	return true
}

// ItemsSince returns the items that were finished after a mark, as the client's next request would carry them.
func (w *Writer) ItemsSince(mark Mark) []conv.Item { return ReadItems(w.output[mark.items:]) }

// ReplySince is ItemsSince with the text or reasoning that is still open.
func (w *Writer) ReplySince(mark Mark) []conv.Item {
	items, parts := w.ItemsSince(mark), []conv.Part{{Text: w.open.text}}
	switch w.open.kind {
	case openMessage:
		return append(items, conv.Item{Kind: conv.AssistantItem, Parts: parts})
	case openReasoning:
		return append(items, conv.Item{Kind: conv.ReasoningItem, Parts: parts})
	}
	return items
}

// AbandonOpenItem leaves the item that is streaming unfinished, so that Codex does not store it.
func (w *Writer) AbandonOpenItem() { w.open = openItem{} }

// Answered reports whether there is output other than reasoning and searches.
func (w *Writer) Answered() bool { return w.answered }

// Spoke reports whether there is a message.
func (w *Writer) Spoke() bool {
	return w.open.kind == openMessage || len(conv.Said(ReadItems(w.output))) > 0
}

// Output returns the finished items.
func (w *Writer) Output() []rawjson.Value { return w.output }

func (w *Writer) streams() bool { return w.client != nil && w.request.Stream }

// Flush sends the events so far.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
}

func (w *Writer) flush() {
	if pending := w.events.Bytes(); len(pending) > 0 && w.streams() {
		control := http.NewResponseController(w.client)
		if now := time.Now(); w.deadline.Sub(now) < writeLimit/2 {
			w.deadline = now.Add(writeLimit)
			_ = control.SetWriteDeadline(w.deadline)
		}
		// A failed write cancels the request's context, which ends the exchange.
		_, _ = w.client.Write(pending)
		_ = control.Flush()
		w.quiet = false
	}
	w.events.Reset()
}

// frame starts a server-sent event, after response.created if that is still owed.
func (w *Writer) frame(kind string) *rawjson.Builder {
	if !w.opened {
		w.opened = true
		if w.streams() {
			w.client.Header().Set("Content-Type", "text/event-stream")
			w.client.Header().Set("Cache-Control", "no-cache")
		}
		if kind != "response.created" {
			w.progress("response.created")
		}
	}
	return w.events.Plain("event: ").Plain(kind).Plain("\ndata: ")
}

// event opens an event's object; send closes it.
func (w *Writer) event(kind string) *rawjson.Builder {
	b := w.frame(kind).Object("").Word("type", kind).Int("sequence_number", w.sequence)
	w.sequence++
	return b
}

func send(event *rawjson.Builder) { event.End().Plain("\n\n") }

func (w *Writer) progress(kind string) {
	b := w.event(kind)
	w.beginResponse(b, "response", "in_progress").Array("output").End().Raw("error", nil).Raw("incomplete_details", nil).Raw("usage", nil).End()
	send(b)
}

// relay passes a gateway's own event on, renumbered only if a heartbeat took its number.
func (w *Writer) relay(event conv.Event) {
	if event.Name == "response.created" {
		if w.opened {
			return
		}
		// Our own heartbeats and failure are about the same response.
		w.id = cmp.Or(event.Raw.Object().Get("response").Object().Get("id").Text().String(), w.id)
	}
	b, data := w.frame(event.Name), event.Raw
	if number := int64(event.Index); number >= w.sequence {
		w.sequence = number
	} else {
		object := data.Object()
		object.Set("sequence_number", rawjson.Encode(w.sequence))
		data = object.Value()
	}
	w.sequence++
	b.Raw("", data).Plain("\n\n")
}
