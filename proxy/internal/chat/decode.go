package chat

import (
	"bytes"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

type chunk struct {
	Choices  []choice      `json:"choices"`
	Usage    rawjson.Value `json:"usage"`
	Groq     rawjson.Value `json:"x_groq"`
	Error    rawjson.Value `json:"error"`
	Message  rawjson.Value `json:"message"`
	Detail   rawjson.Value `json:"detail"`
	BaseResp struct {
		StatusCode int `json:"status_code"`
	} `json:"base_resp"`
}

type choice struct {
	Delta        delta         `json:"delta"`
	Message      *delta        `json:"message"`
	FinishReason rawjson.Text  `json:"finish_reason"`
	NativeFinish rawjson.Text  `json:"native_finish_reason"`
	Usage        rawjson.Value `json:"usage"`
	Error        rawjson.Value `json:"error"`
}

type delta struct {
	Content          rawjson.Value   `json:"content"`
	Refusal          rawjson.Text    `json:"refusal"`
	ReasoningContent rawjson.Text    `json:"reasoning_content"`
	Reasoning        rawjson.Text    `json:"reasoning"`
	Details          []rawjson.Value `json:"reasoning_details"`
	ThinkingBlocks   []thinkingBlock `json:"thinking_blocks"`
	Extra            rawjson.Value   `json:"extra_content"`
	ToolCalls        []toolCall      `json:"tool_calls"`
	LegacyCall       *function       `json:"function_call"`
}

type function struct {
	Name      rawjson.Text `json:"name"`
	Arguments rawjson.Text `json:"arguments"`
}

type toolCall struct {
	Index    *int          `json:"index"`
	ID       rawjson.Text  `json:"id"`
	Function function      `json:"function"`
	Extra    rawjson.Value `json:"extra_content"`
}

// Decoder reads a Chat Completions answer, streamed or whole.
type Decoder struct {
	prompt   *conv.Prompt
	emit     conv.Sink
	chunk    chunk
	outcome  conv.Outcome
	details  details
	extra    rawjson.Value
	streamed bool
	// usageLast is set while the latest chunk held usage and no output.
	usageLast bool
	// inThinkingBlock is set while a block has had text and no signature yet.
	inThinkingBlock bool
}

// NewDecoder returns the decoder for one answer.
func NewDecoder(p *conv.Prompt, emit conv.Sink) conv.Decoder { return &Decoder{prompt: p, emit: emit} }

// Decode implements conv.Decoder.
func (d *Decoder) Decode(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		d.end()
		return true, nil
	}
	d.chunk = chunk{Choices: d.chunk.Choices[:0]}
	c := &d.chunk
	if rawjson.Decode(data, c) != nil {
		return false, conv.Unreadable(data)
	}
	if len(c.Error) > len(`{}`) || c.BaseResp.StatusCode != 0 || len(c.Choices) == 0 && (c.Message != nil || c.Detail != nil) {
		return false, conv.ParseError(0, data)
	}
	d.usageLast = false
	for _, usage := range []rawjson.Value{c.Usage, c.Groq.Object().Get("usage")} {
		d.readUsage(usage)
	}
	if len(c.Choices) == 0 {
		return false, nil
	}
	return d.readChoice(&c.Choices[0])
}

func (d *Decoder) readChoice(c *choice) (over bool, err error) {
	if c.Error != nil {
		return false, conv.ParseError(0, c.Error)
	}
	d.readUsage(c.Usage)
	whole := !d.readDelta(&c.Delta, false) && c.Message != nil && !d.streamed
	if whole {
		d.readDelta(c.Message, true)
	}
	if err := d.readFinish(c); err != nil {
		return false, err
	}
	if whole {
		d.end()
	}
	return whole, nil
}

func (d *Decoder) readFinish(c *choice) error {
	// Gemini adds its own reason after a colon, and OpenRouter gives that in a field of its own.
	reason, detail, _ := strings.Cut(strings.ToLower(c.FinishReason.String()), ":")
	detail = strings.TrimSpace(detail + strings.ToLower(c.NativeFinish.String()))
	if conv.Mentions(detail, "malformed", "unexpected_tool_call") {
		return conv.Errorf(record.Outage, "the answer broke off with finish reason %s", detail)
	}
	switch reason {
	case "", "null":
	case "length", "max_tokens", "model_length":
		d.outcome.Finish = conv.Length
	case "content_filter", "sensitive", "safety", "recitation", "refusal", "prohibited_content", "blocklist", "spii", "guardrail_intervened":
		d.outcome.Finish = conv.Filtered
	case "model_context_window_exceeded":
		return conv.Errorf(record.Overflow, "the model's context window is full")
	case "error", "network_error", "abort", "insufficient_system_resource", "malformed_function_call", "malformed_tool_use", "unexpected_tool_call":
		return conv.Errorf(record.Outage, "the answer broke off with finish reason %s", reason)
	default:
		d.outcome.Finish = conv.Stop
		d.outcome.MeantCall = conv.Mentions(reason, "tool_calls", "function_call")
	}
	return nil
}

func (d *Decoder) end() {
	if d.outcome.Finish == "" {
		d.outcome.Finish = conv.Ended
	}
}

// readDelta reports whether there was anything in it.
func (d *Decoder) readDelta(delta *delta, whole bool) bool {
	reasoned := d.readReasoning(delta)
	if delta.Extra != nil {
		d.extra = bytes.Clone(delta.Extra)
	}
	if delta.Content.Kind() == '[' {
		d.readParts(delta.Content)
	} else {
		d.say(delta.Content.Text())
	}
	d.say(delta.Refusal)
	// Some gateways fill in an empty function_call on every chunk.
	if call := delta.LegacyCall; call != nil && len(call.Name)+len(call.Arguments) > 0 && len(delta.ToolCalls) == 0 {
		delta.ToolCalls = []toolCall{{Function: *call}}
	}
	for i, call := range delta.ToolCalls {
		d.details.flush(d.emit)
		event := conv.Event{Kind: conv.CallFragment, Index: conv.NoIndex, Text: call.Function.Arguments}
		event.Call.ID, event.Call.Name, event.Call.Extra = call.ID.String(), call.Function.Name.String(), call.Extra
		if whole {
			event.Index = i
		} else if call.Index != nil {
			event.Index = *call.Index
		}
		d.emit(event)
	}
	found := reasoned || len(delta.Content) > len(`""`) || len(delta.Refusal) > 0 || len(delta.ToolCalls) > 0
	d.streamed, d.usageLast = d.streamed || found, d.usageLast && !found
	return found
}

func (d *Decoder) readReasoning(delta *delta) bool {
	// Gateways that fill several of these fields put the same text in each.
	if slices.ContainsFunc(delta.ThinkingBlocks, thinkingBlock.hasContent) {
		d.readThinkingBlocks(delta.ThinkingBlocks)
		return true
	}
	text, kind := delta.ReasoningContent, conv.ReasoningContentState
	if len(text) == 0 {
		text, kind = delta.Reasoning, conv.ReasoningFieldState
	}
	shown := len(text) > 0
	if shown {
		d.details.field = kind
		d.think(text, kind)
	}
	for _, detail := range delta.Details {
		text := d.details.add(detail)
		if !shown {
			d.think(text, kind)
		}
	}
	return shown || len(delta.Details) > 0
}

func (d *Decoder) readParts(parts rawjson.Value) {
	for _, value := range parts.Array() {
		part := value.Object()
		d.say(part.Get("text").Text())
		thinking := part.Get("thinking")
		if thinking.Kind() == '"' {
			d.think(thinking.Text(), conv.ThinkingPartsState)
		}
		for _, inner := range thinking.Array() {
			d.think(inner.Object().Get("text").Text(), conv.ThinkingPartsState)
		}
	}
}

func (d *Decoder) think(text rawjson.Text, kind conv.StateKind) {
	if len(text) > 0 {
		d.emit(conv.Event{Kind: conv.ReasoningDelta, Text: text, State: conv.State{Kind: kind}})
	}
}

func (d *Decoder) say(text rawjson.Text) {
	if len(text) > 0 {
		d.details.flush(d.emit)
		d.emit(conv.Event{Kind: conv.TextDelta, Text: text})
	}
}

// Finishing implements conv.Decoder.
func (d *Decoder) Finishing() bool { return d.outcome.Finish != "" }

// Outcome implements conv.Decoder.
func (d *Decoder) Outcome() conv.Outcome {
	if d.usageLast && d.prompt.Profile.FinishOptional {
		d.end()
	}
	if d.outcome.Finish != "" {
		d.details.flush(d.emit)
		if d.extra != nil {
			d.emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.ExtraState, Data: rawjson.Quote(d.extra)}})
		}
	}
	return d.outcome
}
