package anthropic

import (
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// event is any event of a stream, or a whole message.
type event struct {
	Type         rawjson.Text  `json:"type"`
	Index        int           `json:"index"`
	Delta        block         `json:"delta"`
	ContentBlock *block        `json:"content_block"`
	Message      rawjson.Value `json:"message"`
	Usage        rawjson.Value `json:"usage"`
	Error        rawjson.Value `json:"error"`
	Content      []block       `json:"content"`
	StopReason   rawjson.Text  `json:"stop_reason"`
}

// block is a content block or a delta.
type block struct {
	Type        rawjson.Text  `json:"type"`
	Text        rawjson.Text  `json:"text"`
	Thinking    rawjson.Text  `json:"thinking"`
	Signature   rawjson.Text  `json:"signature"`
	Data        rawjson.Text  `json:"data"`
	ID          rawjson.Text  `json:"id"`
	Name        rawjson.Text  `json:"name"`
	Input       rawjson.Value `json:"input"`
	PartialJSON rawjson.Text  `json:"partial_json"`
	StopReason  rawjson.Text  `json:"stop_reason"`
}

type usage struct {
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheCreation int64 `json:"cache_creation_input_tokens"`
	OutputDetails struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// Decoder reads a Messages answer, streamed or whole.
type Decoder struct {
	emit      conv.Sink
	event     event
	finish    conv.Finish
	meantCall bool
	usage     usage
	reported  []byte // every usage object so far
	blockType string
	signature rawjson.Text
	// thought is set once the open block has had thinking text.
	thought     bool
	alwaysSigns bool
	billed      float64
	// calls has each tool_use block's input while no delta has replaced it.
	calls map[int]rawjson.Text
}

// NewDecoder returns the decoder for one answer.
func NewDecoder(p *conv.Prompt, emit conv.Sink) conv.Decoder {
	return &Decoder{emit: emit, alwaysSigns: p.Profile.SignedThinking, calls: map[int]rawjson.Text{}}
}

// Decode implements conv.Decoder.
func (d *Decoder) Decode(data []byte) (bool, error) {
	d.event = event{}
	e := &d.event
	if rawjson.Decode(data, e) != nil {
		if string(data) == "[DONE]" {
			return true, nil
		}
		return false, conv.Unreadable(data)
	}
	switch string(e.Type) {
	case "content_block_delta":
		d.readContent(e.Index, &e.Delta)
	case "content_block_start":
		d.startBlock(e.Index, cmp.Or(e.ContentBlock, &block{}))
	case "content_block_stop":
		d.stopBlock(e.Index)
	case "message_start":
		d.readUsage(e.Message.Object().Get("usage"))
	case "message_delta":
		d.readUsage(e.Usage)
		return false, d.stop(e.Delta.StopReason)
	case "message_stop":
		d.finish = cmp.Or(d.finish, conv.Ended)
		return true, nil
	case "message":
		return true, d.readWhole(e)
	case "error":
		return false, conv.ParseError(0, data)
	case "":
		if e.Error != nil || e.Message != nil {
			return false, conv.ParseError(0, data)
		}
		return false, conv.Unreadable(data)
	}
	return false, nil
}

func (d *Decoder) readWhole(e *event) error {
	d.readUsage(e.Usage)
	d.finish = conv.Ended
	if err := d.stop(e.StopReason); err != nil {
		return err
	}
	for i := range e.Content {
		// The input of a call that was cut off is still valid JSON.
		if cut := i == len(e.Content)-1 && !d.finish.Complete(); !cut || string(e.Content[i].Type) != "tool_use" {
			d.startBlock(i, &e.Content[i])
			d.stopBlock(i)
		}
	}
	return nil
}

func (d *Decoder) startBlock(index int, b *block) {
	d.blockType, d.signature, d.thought = string(b.Type), nil, false
	switch d.blockType {
	case "tool_use":
		d.calls[index] = rawjson.Quote(b.Input)
		call := conv.Call{ID: b.ID.String(), ToolName: conv.ToolName{Name: b.Name.String()}}
		d.emit(conv.Event{Kind: conv.CallFragment, Index: index, Call: call})
	case "redacted_thinking":
		d.emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.RedactedState, Data: b.Data}})
	default:
		d.readContent(index, b)
	}
}

func (d *Decoder) readContent(index int, b *block) {
	d.signature = append(d.signature, b.Signature...)
	switch {
	case len(b.Text) > 0:
		d.emit(conv.Event{Kind: conv.TextDelta, Text: b.Text})
	case len(b.Thinking) > 0:
		d.thought = true
		d.emit(conv.Event{Kind: conv.ReasoningDelta, Text: b.Thinking, State: conv.State{Kind: conv.ThinkingState}})
	case len(b.PartialJSON) > 0:
		if _, ours := d.calls[index]; ours {
			d.calls[index] = nil
			d.emit(conv.Event{Kind: conv.CallFragment, Index: index, Text: b.PartialJSON})
		}
	}
}

func (d *Decoder) stopBlock(index int) {
	// An empty input may be a call that the output limit cut off, so the finish decides.
	if input := d.calls[index]; len(input) > len("{}") {
		d.calls[index] = nil
		d.emit(conv.Event{Kind: conv.CallFragment, Index: index, Text: input})
	}
	if d.blockType == "thinking" {
		d.finishThinking()
	}
	d.blockType = ""
}

func (d *Decoder) finishThinking() {
	state := conv.State{Kind: conv.ThinkingState, Data: d.signature}
	if len(d.signature) == 0 {
		if !d.thought || d.alwaysSigns {
			return
		}
		state.Label = conv.UnsignedLabel
	}
	d.emit(conv.Event{Kind: conv.StateDone, State: state})
}

func (d *Decoder) stop(reason rawjson.Text) error {
	switch string(reason) {
	case "":
	case "max_tokens":
		d.finish = conv.Length
	case "refusal":
		d.finish = conv.Filtered
	case "model_context_window_exceeded":
		return conv.Errorf(record.Overflow, "the model's context window is full")
	case "malformed_tool_use":
		return conv.Errorf(record.Outage, "the answer broke off with stop reason %s", reason)
	default:
		d.finish, d.meantCall = conv.Stop, string(reason) == "tool_use"
	}
	return nil
}

// readUsage takes counts that are cumulative, and that a later event may leave out.
func (d *Decoder) readUsage(value rawjson.Value) {
	var u usage
	if rawjson.Decode(value, &u) != nil {
		return
	}
	u.Input, u.Output = cmp.Or(u.Input, d.usage.Input), cmp.Or(u.Output, d.usage.Output)
	u.CacheRead, u.CacheCreation = cmp.Or(u.CacheRead, d.usage.CacheRead), cmp.Or(u.CacheCreation, d.usage.CacheCreation)
	d.usage, d.billed = u, cmp.Or(conv.Billed(value), d.billed)
	d.reported = append(d.reported, value...)
}

// Finishing implements conv.Decoder.
func (d *Decoder) Finishing() bool { return d.finish != "" }

// Outcome implements conv.Decoder.
func (d *Decoder) Outcome() conv.Outcome {
	outcome := conv.Outcome{Finish: d.finish, MeantCall: d.meantCall}
	if u := d.usage; u != (usage{}) {
		outcome.Usage = &record.Usage{
			Input: u.Input + u.CacheRead + u.CacheCreation, Cached: u.CacheRead, CacheWrite: u.CacheCreation,
			Output: u.Output, Reasoning: u.OutputDetails.Thinking, Billed: d.billed,
		}
		conv.MarkUnknown(outcome.Usage, d.reported)
	}
	return outcome
}
