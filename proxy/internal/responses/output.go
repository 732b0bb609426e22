package responses

import (
	"bytes"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

type openKind uint8

const (
	nothingOpen openKind = iota
	openMessage
	openReasoning
	openCall
)

// openItem is the one item that is streaming. Codex loses the deltas of an item
// once another is done, so each is closed before the next begins.
type openItem struct {
	kind  openKind
	id    rawjson.Text
	text  rawjson.Text
	phase string
	state conv.State
	call  conv.Call
}

// Emit takes the next event of the answer.
func (w *Writer) Emit(event conv.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event.Kind {
	case conv.TextDelta:
		w.text(event.Text)
	case conv.TextDone:
		if w.open.kind == openMessage {
			w.open.phase = event.Name
			w.closeItem("completed")
		}
	case conv.ReasoningDelta:
		w.reasoning(event)
	case conv.StateDone:
		w.state(event.State)
	case conv.CallStart, conv.CallDelta, conv.CallDone:
		w.call(event)
	case conv.ItemStart:
		w.closeItem("completed")
		w.announce(event.Item)
	case conv.ItemDone:
		w.finishItem(event.Name, bytes.Clone(event.Item))
	case conv.Relayed:
		w.relayed(event)
	}
}

func (w *Writer) relayed(event conv.Event) {
	if event.Name == "response.output_item.added" {
		w.closeItem("completed")
	}
	w.relay(event)
	if event.IsOutput() {
		w.steps++
	}
	if event.Item != nil {
		w.keep(event.Item.Object().Get("type").Text().String(), bytes.Clone(event.Item))
	}
}

func (w *Writer) text(delta rawjson.Text) {
	if len(delta) == 0 {
		return
	}
	if w.open.kind != openMessage {
		w.openItem(openItem{kind: openMessage}, "msg")
		send(textPart(w.itemEvent("response.content_part.added").Int("content_index", 0), "part", nil))
	}
	w.open.text = append(w.open.text, delta...)
	send(w.itemEvent("response.output_text.delta").Int("content_index", 0).Text("delta", delta).Array("logprobs").End())
}

func (w *Writer) reasoning(event conv.Event) {
	if len(event.Text) == 0 {
		return
	}
	if w.open.kind != openReasoning {
		w.openItem(openItem{kind: openReasoning, state: event.State}, "rs")
		send(summaryPart(w.itemEvent("response.reasoning_summary_part.added").Int("summary_index", 0), "part", nil))
	}
	w.open.text = append(w.open.text, event.Text...)
	send(w.itemEvent("response.reasoning_summary_text.delta").Int("summary_index", 0).Text("delta", event.Text))
}

func (w *Writer) state(state conv.State) {
	// Only a state that speaks for readable reasoning may take over the open item.
	if w.open.kind != openReasoning || state.Standalone() {
		w.openItem(openItem{kind: openReasoning}, "rs")
	}
	w.open.state = state
	w.closeItem("completed")
}

func (w *Writer) call(event conv.Event) {
	shape := callShapes[event.Call.Shape]
	switch event.Kind {
	case conv.CallStart:
		w.openItem(openItem{kind: openCall, call: event.Call}, shape.idPrefix)
	case conv.CallDelta:
		if shape.events != "" && len(event.Text) > 0 {
			send(w.itemEvent(shape.events+".delta").Text("delta", event.Text))
		}
	default:
		w.open.call, w.open.text = event.Call, event.Text
		if shape.events != "" {
			send(w.itemEvent(shape.events+".done").Text(shape.field, event.Text))
		}
		w.finishItem(shape.itemType, w.open.render("completed"))
	}
}

func (w *Writer) openItem(item openItem, idPrefix string) {
	w.closeItem("completed")
	item.id = rawjson.Text(conv.NewID(idPrefix))
	w.open = item
	w.answered = w.answered || item.kind == openMessage
	w.announce(w.open.render("in_progress"))
}

func (w *Writer) announce(item rawjson.Value) {
	w.steps++
	send(w.event("response.output_item.added").Int("output_index", int64(len(w.output))).Raw("item", item))
}

func (w *Writer) itemEvent(kind string) *rawjson.Builder {
	return w.event(kind).Text("item_id", w.open.id).Int("output_index", int64(len(w.output)))
}

// closeItem finishes open text or reasoning. An open call is abandoned, since
// Codex runs whatever call it is told is done.
func (w *Writer) closeItem(status string) {
	item := &w.open
	switch item.kind {
	case openMessage:
		send(w.itemEvent("response.output_text.done").Int("content_index", 0).Text("text", item.text).Array("logprobs").End())
		send(textPart(w.itemEvent("response.content_part.done").Int("content_index", 0), "part", item.text))
		w.finishItem("message", item.render(status))
	case openReasoning:
		if len(item.text) > 0 {
			send(w.itemEvent("response.reasoning_summary_text.done").Int("summary_index", 0).Text("text", item.text))
			send(summaryPart(w.itemEvent("response.reasoning_summary_part.done").Int("summary_index", 0), "part", item.text))
		}
		item.state.Origin = w.Origin
		w.finishItem("reasoning", item.render(status))
	default:
		w.open = openItem{}
	}
}

func (w *Writer) finishItem(itemType string, item rawjson.Value) {
	send(w.event("response.output_item.done").Int("output_index", int64(len(w.output))).Raw("item", item))
	w.open = openItem{}
	w.keep(itemType, item)
}

func (w *Writer) keep(itemType string, item rawjson.Value) {
	w.output = append(w.output, item)
	w.answered = w.answered || itemType != "reasoning" && itemType != "web_search_call"
}
