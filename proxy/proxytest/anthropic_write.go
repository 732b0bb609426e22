package proxytest

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

const redactedThought = "redacted"

// block is a content block as it opens, as it grows, and when it is complete.
type block struct {
	start  jsontext.Value
	deltas []jsontext.Value
	whole  jsontext.Value
}

func anthropicBlocks(r *Request, reply Reply) []block {
	deltas := func(template, text string) (all []jsontext.Value) {
		for _, piece := range reply.deltas(text) {
			all = append(all, fill(template, piece))
		}
		return all
	}
	var blocks []block
	if reply.Reasoning != "" {
		const thinking = `{"type":"thinking","thinking":%s,"signature":%s}`
		signature := r.Sign(reply.Reasoning)
		growth := append(deltas(`{"type":"thinking_delta","thinking":%s}`, reply.Reasoning), fill(`{"type":"signature_delta","signature":%s}`, signature))
		blocks = append(blocks, block{fill(thinking, "", ""), growth, fill(thinking, reply.Reasoning, signature)})
	}
	if reply.Redacted {
		redacted := fill(`{"type":"redacted_thinking","data":%s}`, r.Sign(redactedThought))
		blocks = append(blocks, block{start: redacted, whole: redacted})
	}
	if reply.Text != "" {
		const text = `{"type":"text","text":%s}`
		blocks = append(blocks, block{fill(text, ""), deltas(`{"type":"text_delta","text":%s}`, reply.Text), fill(text, reply.Text)})
	}
	for _, call := range reply.Calls {
		const use = `{"type":"tool_use","id":%s,"name":%s,"input":%s}`
		start := fill(use, call.ID, call.Name, struct{}{})
		whole := start
		if isObject(call.Arguments) {
			whole = fill(use, call.ID, call.Name, jsontext.Value(call.Arguments))
		}
		blocks = append(blocks, block{start, deltas(`{"type":"input_json_delta","partial_json":%s}`, call.Arguments), whole})
	}
	return blocks
}

func (anthropic) stream(r *Request, reply Reply) (content, ending []string) {
	opening := merge(anthropicHead(r), fill(`{"content":[],"stop_reason":null,"stop_sequence":null}`), anthropicUsage(reply, 1))
	content = []string{namedEvent("message_start", fill(`{"message":%s}`, opening)), namedEvent("ping")}
	for i, b := range anthropicBlocks(r, reply) {
		content = append(content, ending...) // The last block stays open until the ending.
		content = append(content, namedEvent("content_block_start", fill(`{"index":%s,"content_block":%s}`, i, b.start)))
		for _, delta := range b.deltas {
			content = append(content, namedEvent("content_block_delta", fill(`{"index":%s,"delta":%s}`, i, delta)))
		}
		ending = []string{namedEvent("content_block_stop", fill(`{"index":%s}`, i))}
	}
	var usage jsontext.Value
	if !reply.NoUsage {
		usage = fill(`{"usage":{"output_tokens":%s}}`, reply.Usage.Output)
	}
	return content, append(ending, namedEvent("message_delta", fill(`{"delta":%s}`, anthropicStop(reply)), usage), namedEvent("message_stop"))
}

func (anthropic) whole(r *Request, reply Reply) jsontext.Value {
	var content []jsontext.Value
	for _, b := range anthropicBlocks(r, reply) {
		content = append(content, b.whole)
	}
	return merge(anthropicHead(r), fill(`{"content":%s}`, content), anthropicStop(reply), anthropicUsage(reply, reply.Usage.Output))
}

func (anthropic) errorEvent(e *Error) string {
	return fmt.Sprintf("event: error\ndata: %s\n\n", e.envelope(profile.Anthropic))
}

func anthropicHead(r *Request) jsontext.Value {
	return fill(`{"id":"msg_1","type":"message","role":"assistant","model":%s}`, r.Model)
}

func anthropicStop(reply Reply) jsontext.Value {
	natural := "end_turn"
	if len(reply.Calls) > 0 {
		natural = "tool_use"
	}
	reason := [...]string{Length: "max_tokens", Filtered: "refusal"}[reply.Finish]
	return fill(`{"stop_reason":%s,"stop_sequence":null}`, cmp.Or(reason, natural))
}

func anthropicUsage(reply Reply, output int) jsontext.Value {
	if reply.NoUsage {
		return nil
	}
	u := reply.Usage
	return fill(`{"usage":{"input_tokens":%s,"cache_read_input_tokens":%s,"cache_creation_input_tokens":%s,"output_tokens":%s}}`,
		u.Input-u.Cached-u.CacheWrite, u.Cached, u.CacheWrite, output)
}
