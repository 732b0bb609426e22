package gemini

import (
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// chunk is one event of a stream, or a whole answer.
type chunk struct {
	Candidates []candidate `json:"candidates"`
	Feedback   *struct {
		BlockReason rawjson.Text `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage *usage        `json:"usageMetadata"`
	Model rawjson.Text  `json:"modelVersion"`
	Error rawjson.Value `json:"error"`
}

type candidate struct {
	Index   int `json:"index"`
	Content struct {
		Parts []part `json:"parts"`
	} `json:"content"`
	FinishReason rawjson.Text `json:"finishReason"`
}

type part struct {
	Text      rawjson.Text `json:"text"`
	Thought   bool         `json:"thought"`
	Signature rawjson.Text `json:"thoughtSignature"`
	Call      *struct {
		ID        rawjson.Text  `json:"id"`
		Name      rawjson.Text  `json:"name"`
		Arguments rawjson.Value `json:"args"`
	} `json:"functionCall"`
}

// usage leaves out every count that is zero.
type usage struct {
	Prompt     int64 `json:"promptTokenCount"` // includes Cached
	ToolPrompt int64 `json:"toolUsePromptTokenCount"`
	Cached     int64 `json:"cachedContentTokenCount"`
	Answer     int64 `json:"candidatesTokenCount"` // does not include Thoughts
	Thoughts   int64 `json:"thoughtsTokenCount"`
}

// decoder reads a generateContent answer, streamed or whole.
type decoder struct {
	prompt *conv.Prompt
	emit   conv.Sink
	finish conv.Finish
	usage  usage
	calls  int
	// signature is that of a part that is no call. It waits for the end, so that it does not split the text.
	signature rawjson.Value
}

func newDecoder(p *conv.Prompt, emit conv.Sink) conv.Decoder { return &decoder{prompt: p, emit: emit} }

// Decode implements conv.Decoder.
func (d *decoder) Decode(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil // Only relays send this.
	}
	// A relay that drops alt=sse from the URL gets the events as one list.
	events := rawjson.Value(data).Array()
	if len(events) == 0 {
		return false, d.readChunk(data)
	}
	for _, event := range events {
		if err := d.readChunk(event); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (d *decoder) readChunk(data []byte) error {
	var c chunk
	switch err := rawjson.Decode(data, &c); {
	case err == nil && c.Error != nil:
		return conv.ParseError(0, data)
	case err != nil, c.Candidates == nil && c.Feedback == nil && c.Usage == nil && c.Model == nil:
		return conv.Unreadable(data)
	}
	// Counts are cumulative, and Vertex AI sends none until the end.
	if c.Usage != nil && *c.Usage != (usage{}) {
		d.usage = *c.Usage
	}
	if c.Feedback != nil && len(c.Feedback.BlockReason) > 0 {
		d.finish = conv.Filtered
	}
	if len(c.Candidates) == 0 || c.Candidates[0].Index > 0 {
		return nil
	}
	for _, p := range c.Candidates[0].Content.Parts {
		d.readPart(p)
	}
	return d.stop(string(c.Candidates[0].FinishReason))
}

func (d *decoder) readPart(p part) {
	if p.Call != nil {
		call := conv.Call{ID: p.Call.ID.String(), ToolName: conv.ToolName{Name: d.declaredName(p.Call.Name.String())}, Extra: wrapSignature(p.Signature)}
		if call.ID == "" {
			call.ID = conv.NewID("call") // Older models give none.
		}
		arguments := p.Call.Arguments
		if arguments == nil {
			arguments = rawjson.Value("{}")
		}
		d.emit(conv.Event{Kind: conv.CallFragment, Index: d.calls, Call: call, Text: rawjson.Quote(arguments)})
		d.calls++
		return
	}
	if len(p.Signature) > 0 {
		d.signature = wrapSignature(p.Signature)
	}
	switch {
	case len(p.Text) == 0:
	case p.Thought:
		d.emit(conv.Event{Kind: conv.ReasoningDelta, Text: p.Text, State: conv.State{Kind: conv.ThinkingState}})
	default:
		d.emit(conv.Event{Kind: conv.TextDelta, Text: p.Text})
	}
}

// declaredName undoes wireName, and drops the namespace in which Gemini sees all functions and which it sometimes repeats.
func (d *decoder) declaredName(name string) string {
	for _, prefix := range []string{"default_api:", "default_api."} {
		name = strings.TrimPrefix(name, prefix)
	}
	if i := slices.IndexFunc(d.prompt.Functions, func(f conv.Function) bool { return wireName(f.Name) == name }); i >= 0 {
		return d.prompt.Functions[i].Name
	}
	return name
}

func (d *decoder) stop(reason string) error {
	switch reason {
	case "", "FINISH_REASON_UNSPECIFIED":
		return nil
	case "STOP":
		d.finish = conv.Stop
	case "MAX_TOKENS", "CONTINUATION":
		d.finish = conv.Length
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION",
		"PUP_LIMITED_DISABLED", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		d.finish = conv.Filtered
	case "MISSING_THOUGHT_SIGNATURE":
		return conv.Errorf(record.Refused, "a function call is missing a thought_signature")
	default:
		// MALFORMED_FUNCTION_CALL is the usual one. No other reason may pass for a whole answer either.
		return conv.Errorf(record.Outage, "the model stopped early, giving the reason %.40s", reason)
	}
	if d.signature != nil {
		d.emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.ExtraState, Data: rawjson.Quote(d.signature)}})
		d.signature = nil
	}
	return nil
}

// Finishing implements conv.Decoder.
func (d *decoder) Finishing() bool { return d.finish != "" }

// Outcome implements conv.Decoder.
func (d *decoder) Outcome() conv.Outcome {
	outcome := conv.Outcome{Finish: d.finish}
	if u := d.usage; u != (usage{}) {
		outcome.Usage = &record.Usage{Input: u.Prompt + u.ToolPrompt, Cached: u.Cached, Output: u.Answer + u.Thoughts, Reasoning: u.Thoughts}
	}
	return outcome
}
