package native

import (
	"cmp"
	"maps"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// item is what is known of one output item.
type item struct {
	number       int
	id, kind     string
	announced    bool
	relayed      bool
	streamed     bool
	stateKind    conv.StateKind
	summaryIndex int
}

// tracker finds items by id or index, since servers leave out one or the other.
type tracker struct {
	byID    map[string]*item
	byIndex map[int]*item
	latest  *item
	count   int
	done    map[string]int // by type
	// These are set while deltas have come for an item that was never announced.
	looseText, looseReasoning bool
}

// loose returns the flag for a type of item or delta.
func (t *tracker) loose(kind string) *bool {
	if strings.Contains(kind, "reasoning") {
		return &t.looseReasoning
	}
	return &t.looseText
}

func (t *tracker) find(id rawjson.Text, index int) *item {
	if it := cmp.Or(t.byID[string(id)], t.byIndex[index]); it != nil {
		return it
	}
	if t.latest != nil && index == conv.NoIndex && (len(id) == 0 || t.latest.id == "") {
		return t.latest
	}
	return t.add(id, index)
}

func (t *tracker) add(id rawjson.Text, index int) *item {
	if t.byID == nil {
		t.byID, t.byIndex, t.done = map[string]*item{}, map[int]*item{}, map[string]int{}
	}
	t.count++
	t.latest = &item{number: t.count, id: id.String()}
	if len(id) > 0 {
		t.byID[string(id)] = t.latest
	}
	if index != conv.NoIndex {
		t.byIndex[index] = t.latest
	}
	return t.latest
}

// forget keeps a finished item from standing in for the next one under its index.
func (t *tracker) forget(it *item, index int) {
	delete(t.byID, it.id)
	delete(t.byIndex, index)
	if t.latest == it {
		t.latest = nil
	}
}

type outputItem struct {
	Type      rawjson.Text  `json:"type"`
	ID        rawjson.Text  `json:"id"`
	Phase     rawjson.Text  `json:"phase"`
	Content   rawjson.Value `json:"content"`
	Summary   rawjson.Value `json:"summary"`
	Encrypted rawjson.Text  `json:"encrypted_content"`
	CallID    rawjson.Text  `json:"call_id"`
	Name      rawjson.Text  `json:"name"`
	Namespace rawjson.Text  `json:"namespace"`
	Arguments rawjson.Text  `json:"arguments"`
}

func parseItem(raw rawjson.Value) (wire outputItem) {
	_ = rawjson.Decode(raw, &wire) // Every field takes any value, and an item that is no object is skipped for its lack of a type.
	return wire
}

func (w *outputItem) fragment(it *item) conv.Event {
	call := conv.Call{ID: w.CallID.String(), ToolName: conv.ToolName{Name: w.Name.String()}}
	if len(w.Namespace) > 0 {
		call.Name = w.Namespace.String() + "." + call.Name
	}
	return conv.Event{Kind: conv.CallFragment, Index: it.number, Call: call}
}

func (d *Decoder) announce(raw rawjson.Value) *item {
	wire := parseItem(raw)
	it := d.items.add(wire.ID, d.event.OutputIndex)
	it.kind, it.announced, it.relayed = wire.Type.String(), true, d.full
	if it.kind == "function_call" && !d.full {
		d.emit(wire.fragment(it))
	}
	return it
}

// finishItem sends whatever of a finished item has not been sent, unless the item is relayed.
func (d *Decoder) finishItem(raw rawjson.Value, index int) *item {
	wire := parseItem(raw)
	it := d.items.find(wire.ID, index)
	d.items.forget(it, index)
	it.kind = wire.Type.String()
	d.items.done[it.kind]++
	if loose := d.items.loose(it.kind); *loose && (it.kind == "message" || it.kind == "reasoning") {
		it.streamed, *loose = true, false
	}
	translated := it.streamed || !d.full
	switch {
	case it.relayed, it.kind == "":
	case it.kind == "message" && translated:
		if !it.streamed {
			d.emit(conv.Event{Kind: conv.TextDelta, Text: joinText(wire.Content, "")})
		}
		d.emit(conv.Event{Kind: conv.TextDone, Name: knownPhase(wire.Phase.String())})
	case it.kind == "reasoning" && !d.full:
		d.finishReasoning(it, &wire)
	case it.kind == "function_call" && !d.full:
		event := wire.fragment(it)
		event.Text, event.Whole = wire.Arguments, len(wire.Arguments) > 0
		if it.announced && !event.Whole {
			break
		}
		d.emit(event)
	default:
		d.emit(conv.Event{Kind: conv.ItemStart, Name: it.kind, Item: raw})
		d.emit(conv.Event{Kind: conv.ItemDone, Name: it.kind, Item: raw})
	}
	return it
}

// finishRest sends the items that a server gives only in its final object. Their ids
// and the way that text is divided may differ from the stream's, so it goes by type.
func (d *Decoder) finishRest(output []rawjson.Value) {
	done := maps.Clone(d.items.done)
	for i, raw := range output {
		kind := parseItem(raw).Type.String()
		if done[kind] > 0 {
			if kind != "message" && kind != "reasoning" {
				done[kind]--
			}
		} else if it := d.finishItem(raw, i); it.relayed {
			d.emit(conv.Event{Kind: conv.ItemDone, Name: it.kind, Item: raw})
		}
	}
}

func (d *Decoder) finishReasoning(it *item, wire *outputItem) {
	it.id = cmp.Or(wire.ID.String(), it.id)
	if text := joinText(wire.Content, ""); !it.streamed && len(text) > 0 {
		d.think(it, conv.NativeTextState, text)
	} else if !it.streamed {
		d.think(it, conv.NativeSummaryState, joinText(wire.Summary, `\n\n`))
	}
	if len(wire.Encrypted) > 0 {
		state := conv.State{Kind: cmp.Or(it.stateKind, conv.NativeSummaryState), Label: it.id, Data: wire.Encrypted}
		d.emit(conv.Event{Kind: conv.StateDone, State: state})
	}
}

// knownPhase filters a message's phase, since Codex drops a message over an unknown one.
func knownPhase(phase string) string {
	if phase == "commentary" || phase == "final_answer" {
		return phase
	}
	return ""
}

func joinText(parts rawjson.Value, separator string) (text rawjson.Text) {
	if parts.Kind() == '"' {
		return parts.Text()
	}
	for i, value := range parts.Array() {
		if i > 0 {
			text = append(text, separator...)
		}
		part := value.Object()
		text = append(append(text, part.Get("text").Text()...), part.Get("refusal").Text()...)
	}
	return text
}
