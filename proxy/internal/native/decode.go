package native

import (
	"cmp"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// event is any event of a stream, or a whole response.
type event struct {
	Type         rawjson.Text  `json:"type"`
	Sequence     int           `json:"sequence_number"`
	OutputIndex  int           `json:"output_index"`
	SummaryIndex int           `json:"summary_index"`
	ItemID       rawjson.Text  `json:"item_id"`
	Delta        rawjson.Text  `json:"delta"`
	Item         rawjson.Value `json:"item"`
	Response     rawjson.Value `json:"response"`
	Error        rawjson.Value `json:"error"`
	Output       rawjson.Value `json:"output"`
}

type response struct {
	Status     rawjson.Text    `json:"status"`
	Output     []rawjson.Value `json:"output"`
	Error      rawjson.Value   `json:"error"`
	Usage      rawjson.Value   `json:"usage"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
}

type usage struct {
	Input        int64 `json:"input_tokens"`
	Output       int64 `json:"output_tokens"`
	InputDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
}

// Decoder reads a Responses answer, streamed or whole. From a gateway with the
// whole API, each event of an item that was properly announced passes through.
type Decoder struct {
	markAs  string
	emit    conv.Sink
	full    bool
	event   event
	outcome conv.Outcome
	items   tracker
	rebuilt bool // Some item was written anew, so the final object must be too.
}

// NewDecoder returns the decoder for one answer.
func NewDecoder(p *conv.Prompt, emit conv.Sink) conv.Decoder {
	return &Decoder{emit: emit, full: p.Profile.FullResponses, markAs: p.MarkAs}
}

// Decode implements conv.Decoder.
func (d *Decoder) Decode(data []byte) (bool, error) {
	if d.markAs != "" {
		data = mark(data, d.markAs)
	}
	d.event = event{Sequence: conv.NoIndex, OutputIndex: conv.NoIndex}
	e := &d.event
	if rawjson.Decode(data, e) != nil {
		if string(data) == "[DONE]" {
			return true, nil
		}
		return false, conv.Unreadable(data)
	}
	switch kind := string(e.Type); {
	case kind == "response.completed", kind == "response.incomplete", kind == "response.failed":
		return true, d.finish(e.Response, strings.TrimPrefix(kind, "response."))
	case kind == "error", kind == "" && e.Error != nil && e.Output == nil:
		return false, conv.ParseError(0, data)
	case kind == "" && e.Output != nil:
		return true, d.finish(data, "")
	case kind == "", strings.ContainsAny(kind, " \\"):
		return false, conv.Unreadable(data)
	default:
		d.readEvent(kind, data)
	}
	return false, nil
}

func (d *Decoder) readEvent(kind string, data []byte) {
	e := &d.event
	relayed := conv.Event{Kind: conv.Relayed, Name: kind, Index: e.Sequence, Raw: data}
	var it *item
	switch {
	case kind == "response.output_item.added":
		it = d.announce(e.Item)
	case kind == "response.output_item.done":
		it, relayed.Item = d.finishItem(e.Item, e.OutputIndex), e.Item
	case e.ItemID != nil || e.OutputIndex != conv.NoIndex || e.Delta != nil:
		it = d.items.find(e.ItemID, e.OutputIndex)
		if !it.relayed {
			d.readDelta(kind, it)
		}
	case d.full || e.Response == nil:
		d.emit(relayed)
	}
	if it != nil && it.relayed {
		d.emit(relayed)
	}
}

func (d *Decoder) readDelta(kind string, it *item) {
	e := &d.event
	if len(e.Delta) == 0 {
		return
	}
	switch kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.emit(conv.Event{Kind: conv.TextDelta, Text: e.Delta})
	case "response.reasoning_text.delta", "response.reasoning.delta":
		d.think(it, conv.NativeTextState, e.Delta)
	case "response.reasoning_summary_text.delta":
		if it.streamed && e.SummaryIndex > it.summaryIndex {
			d.think(it, conv.NativeSummaryState, rawjson.Text(`\n\n`))
		}
		it.summaryIndex = e.SummaryIndex
		d.think(it, conv.NativeSummaryState, e.Delta)
	case "response.function_call_arguments.delta":
		// Without its announcement the call has no name yet; it comes whole when it is done.
		if it.announced {
			d.emit(conv.Event{Kind: conv.CallFragment, Index: it.number, Text: e.Delta})
		}
		return
	default:
		return
	}
	it.streamed, d.rebuilt = true, true
	if !it.announced {
		*d.items.loose(kind) = true
	}
}

func (d *Decoder) think(it *item, kind conv.StateKind, text rawjson.Text) {
	if it.stateKind = cmp.Or(it.stateKind, kind); it.stateKind == kind && len(text) > 0 {
		d.emit(conv.Event{Kind: conv.ReasoningDelta, Text: text, State: conv.State{Kind: kind, Label: it.id}})
	}
}

func (d *Decoder) finish(raw rawjson.Value, status string) error {
	var r response
	if rawjson.Decode(raw, &r) != nil {
		return conv.Unreadable(raw)
	}
	var u usage
	if rawjson.Decode(r.Usage, &u) == nil && u.Input+u.Output > 0 {
		d.outcome.Usage = &record.Usage{
			Input: u.Input, Cached: u.InputDetails.Cached, CacheWrite: u.InputDetails.CacheWrite,
			Output: u.Output, Reasoning: u.OutputDetails.Reasoning, Billed: conv.Billed(r.Usage),
		}
		conv.MarkUnknown(d.outcome.Usage, r.Usage)
	}
	if status == "failed" || string(r.Status) == "failed" || r.Error != nil {
		return conv.ParseError(0, r.Error)
	}
	if string(r.Status) == "cancelled" {
		return conv.Errorf(record.Outage, "it cancelled the answer")
	}
	d.outcome.Finish = conv.Stop
	if status == "incomplete" || string(r.Status) == "incomplete" {
		d.outcome.Finish = conv.Finish(cmp.Or(r.Incomplete.Reason, string(conv.Length)))
	}
	d.finishRest(r.Output)
	if d.full && !d.rebuilt {
		d.outcome.Response = append(rawjson.Value{}, raw...)
	}
	return nil
}

// Finishing implements conv.Decoder. This wire's last event has everything.
func (d *Decoder) Finishing() bool { return false }

// Outcome implements conv.Decoder.
func (d *Decoder) Outcome() conv.Outcome { return d.outcome }
