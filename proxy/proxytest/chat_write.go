package proxytest

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

func (chat) stream(r *Request, reply Reply) (content, ending []string) {
	dialect := r.gateway.Dialect
	chunk := func(members jsontext.Value) string {
		return fmt.Sprintf("data: %s\n\n", merge(chatHead(r, "chat.completion.chunk"), members))
	}
	for _, delta := range chatDeltas(r, chatForm(r, reply)) {
		content = append(content, chunk(fill(`{"choices":[{"index":0,"delta":%s,"finish_reason":null}]}`, delta)))
	}
	last := fill(`{"index":0,"delta":{},"finish_reason":%s}`, chatFinish(r, reply))
	usage := chatUsage(r, reply)
	if dialect.UsageInChoice {
		last, usage = merge(last, usage), nil
	}
	if !dialect.NoFinish {
		ending = append(ending, chunk(fill(`{"choices":[%s]}`, last)))
	}
	if usage != nil && r.Field("stream_options.include_usage") == "true" {
		ending = append(ending, chunk(merge(fill(`{"choices":[]}`), usage)))
	}
	if !dialect.NoDone {
		ending = append(ending, "data: [DONE]\n\n")
	}
	return content, ending
}

func chatDeltas(r *Request, reply Reply) []jsontext.Value {
	dialect := r.gateway.Dialect
	deltas := []jsontext.Value{fill(`{"role":"assistant","content":""}`)}
	for _, piece := range reply.deltas(reply.Reasoning) {
		deltas = append(deltas, chatReasoning(dialect.Reasoning, piece, ""))
	}
	if reply.Reasoning != "" && dialect.Reasoning == ReasoningDetails {
		deltas = append(deltas, chatReasoning(ReasoningDetails, "", r.Sign(reply.Reasoning)))
	}
	for _, piece := range reply.deltas(reply.Text) {
		deltas = append(deltas, fill(`{"content":%s}`, piece))
	}
	next := `{"tool_calls":[{"index":%s,"function":{"arguments":%s}}]}`
	if dialect.RepeatsNulls {
		next = `{"tool_calls":[{"index":%s,"id":null,"function":{"name":null,"arguments":%s}}]}`
	}
	for i, call := range reply.Calls {
		if dialect.WholeCalls {
			deltas = append(deltas, fill(`{"tool_calls":[%s]}`, chatCallObject(call, call.Arguments)))
			continue
		}
		deltas = append(deltas, fill(`{"tool_calls":[%s]}`, merge(fill(`{"index":%s}`, i), chatCallObject(call, ""))))
		for _, piece := range reply.deltas(call.Arguments) {
			deltas = append(deltas, fill(next, i, piece))
		}
	}
	return deltas
}

func (chat) whole(r *Request, reply Reply) jsontext.Value {
	reply = chatForm(r, reply)
	message := fill(`{"role":"assistant","content":%s}`, orNull(reply.Text))
	switch form := r.gateway.Dialect.Reasoning; {
	case reply.Reasoning == "":
	case form == ThinkingParts:
		message = fill(`{"role":"assistant","content":[%s,{"type":"text","text":%s}]}`, thinkingPart(reply.Reasoning), reply.Text)
	default:
		message = merge(message, chatReasoning(form, reply.Reasoning, r.Sign(reply.Reasoning)))
	}
	var calls []jsontext.Value
	for _, call := range reply.Calls {
		calls = append(calls, chatCallObject(call, call.Arguments))
	}
	if calls != nil {
		message = merge(message, fill(`{"tool_calls":%s}`, calls))
	}
	choices := fill(`{"choices":[{"index":0,"message":%s,"finish_reason":%s}]}`, message, chatFinish(r, reply))
	return merge(chatHead(r, "chat.completion"), choices, chatUsage(r, reply))
}

func (chat) errorEvent(e *Error) string {
	return fmt.Sprintf("data: %s\n\n", e.envelope(profile.Chat))
}

// chatForm moves the parts of a reply to where the dialect has them.
func chatForm(r *Request, reply Reply) Reply {
	dialect := r.gateway.Dialect
	var calls []Call
	for _, call := range reply.Calls {
		if last := len(calls) - 1; dialect.JoinedCalls && last >= 0 && calls[last].Name == call.Name {
			calls[last].Arguments += call.Arguments
		} else {
			calls = append(calls, call)
		}
	}
	reply.Calls = calls
	switch {
	case dialect.Reasoning == ThoughtSignature:
		if len(calls) > 0 {
			calls[0].Signature = r.Sign(reply.Reasoning)
		}
		reply.Reasoning = ""
	case dialect.Reasoning == HiddenReasoning:
		reply.Reasoning = ""
	case dialect.Reasoning == ThinkTags && reply.Reasoning != "" && r.Field("reasoning_split") != "true":
		reply.Reasoning, reply.Text = "", "<think>"+reply.Reasoning+"</think>"+reply.Text
	}
	return reply
}

func chatReasoning(form ReasoningForm, text, signature string) jsontext.Value {
	switch form {
	case ReasoningField:
		return fill(`{"reasoning":%s}`, text)
	case ReasoningDetails:
		return fill(`{"reasoning":%s,"reasoning_details":[{"type":"reasoning.text","text":%[1]s,"signature":%[2]s,"format":"anthropic-claude-v1","index":0}]}`, text, orNull(signature))
	case ThinkingParts:
		return fill(`{"content":[%s]}`, thinkingPart(text))
	}
	return fill(`{"reasoning_content":%s}`, text)
}

func thinkingPart(text string) jsontext.Value {
	return fill(`{"type":"thinking","thinking":[{"type":"text","text":%s}]}`, text)
}

func chatCallObject(call Call, arguments string) jsontext.Value {
	object := fill(`{"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}`, call.ID, call.Name, arguments)
	if call.Signature == "" {
		return object
	}
	return merge(object, fill(`{"extra_content":{"google":{"thought_signature":%s}}}`, call.Signature))
}

func chatHead(r *Request, object string) jsontext.Value {
	return fill(`{"id":"chatcmpl-1","object":%s,"created":1,"model":%s}`, object, r.Model)
}

func chatFinish(r *Request, reply Reply) string {
	if reply.Finish == Natural && len(reply.Calls) > 0 && !r.gateway.Dialect.WholeCalls {
		return "tool_calls"
	}
	return [...]string{Natural: "stop", Length: "length", Filtered: "content_filter"}[reply.Finish]
}

func chatUsage(r *Request, reply Reply) jsontext.Value {
	if reply.NoUsage {
		return nil
	}
	u := reply.Usage
	cached := fill(`{"prompt_tokens_details":{"cached_tokens":%s}}`, u.Cached)
	if field := r.gateway.Dialect.CachedField; field != "" {
		cached = fill(`{%s:%s}`, field, u.Cached)
	}
	totals := fill(`{"prompt_tokens":%s,"completion_tokens":%s,"total_tokens":%s,"completion_tokens_details":{"reasoning_tokens":%s}}`,
		u.Input, u.Output, u.Input+u.Output, u.Reasoning)
	return fill(`{"usage":%s}`, merge(totals, cached))
}
