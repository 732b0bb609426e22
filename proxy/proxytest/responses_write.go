package proxytest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// step is an event of a Responses stream, before it has its place in the stream.
type step struct {
	name    string
	members jsontext.Value
}

// outputItem is an item as it opens, the steps that build it, and its final form.
type outputItem struct {
	id    string
	start jsontext.Value
	steps []step
	whole jsontext.Value
}

func outputItems(r *Request, reply Reply) []outputItem {
	id := func(prefix string) string {
		return fmt.Sprintf("%s_%.6s%d", prefix, r.gateway.identity(), r.gateway.calls.Add(1))
	}
	if r.Compact {
		item := outputItem{id: id("cmp")}
		item.whole = fill(`{"id":%s,"type":"compaction","encrypted_content":%s}`, item.id, r.Sign(reply.Text))
		item.start = item.whole
		return []outputItem{item}
	}
	var items []outputItem
	if reply.Reasoning != "" {
		items = append(items, reasoningItem(r, reply, id("rs")))
	}
	if reply.Text != "" {
		items = append(items, messageItem(reply, id("msg")))
	}
	for _, call := range reply.Calls {
		items = append(items, callItem(reply, call, id))
	}
	return items
}

// textSteps streams text as name.delta events and one name.done.
func textSteps(reply Reply, name, field, text string, place jsontext.Value) []step {
	var steps []step
	for _, piece := range reply.deltas(text) {
		steps = append(steps, step{name + ".delta", merge(place, fill(`{"delta":%s}`, piece))})
	}
	return append(steps, step{name + ".done", merge(place, fill(`{%s:%s}`, field, text))})
}

// partSteps streams one part of an item.
func partSteps(reply Reply, partEvent, textEvent, part, text string, place jsontext.Value) []step {
	steps := []step{{partEvent + ".added", merge(place, fill(`{"part":`+part+`}`, ""))}}
	steps = append(steps, textSteps(reply, textEvent, "text", text, place)...)
	return append(steps, step{partEvent + ".done", merge(place, fill(`{"part":`+part+`}`, text))})
}

func reasoningItem(r *Request, reply Reply, id string) outputItem {
	item := outputItem{id: id, start: fill(`{"id":%s,"type":"reasoning","summary":[]}`, id)}
	if r.gateway.Dialect.HalfNative {
		const part = `{"type":"reasoning_text","text":%s}`
		item.steps = partSteps(reply, "content_part", "reasoning_text", part, reply.Reasoning, fill(`{"content_index":0}`))
		item.whole = merge(item.start, fill(`{"content":[`+part+`]}`, reply.Reasoning))
		return item
	}
	const part = `{"type":"summary_text","text":%s}`
	item.steps = partSteps(reply, "reasoning_summary_part", "reasoning_summary_text", part, reply.Reasoning, fill(`{"summary_index":0}`))
	item.whole = fill(`{"id":%s,"type":"reasoning","summary":[`+part+`]}`, id, reply.Reasoning)
	if strings.Contains(r.Field("include"), "reasoning.encrypted_content") {
		item.whole = merge(item.whole, fill(`{"encrypted_content":%s}`, r.Sign(reply.Reasoning)))
	}
	return item
}

func messageItem(reply Reply, id string) outputItem {
	const message = `{"id":%s,"type":"message","role":"assistant","status":%s,"content":%s}`
	const part = `{"type":"output_text","text":%s,"annotations":[]}`
	return outputItem{
		id:    id,
		start: fill(message, id, "in_progress", []string{}),
		steps: partSteps(reply, "content_part", "output_text", part, reply.Text, fill(`{"content_index":0}`)),
		whole: fill(message, id, "completed", fill(`[`+part+`]`, reply.Text)),
	}
}

func callItem(reply Reply, call Call, id func(prefix string) string) outputItem {
	if call.kind == "tool_search" {
		item := outputItem{id: id("tsc")}
		item.whole = fill(`{"id":%s,"type":"tool_search_call","status":"completed","execution":"client","call_id":%s,"arguments":%s}`, item.id, call.ID, jsontext.Value(call.Arguments))
		item.start = item.whole
		return item
	}
	prefix, kind, field, value := "fc", "function_call", "arguments", call.Arguments
	if call.kind == "custom" {
		prefix, kind, field, value = "ctc", "custom_tool_call", "input", call.Input
	}
	item := outputItem{id: id(prefix), steps: textSteps(reply, kind+"_"+field, field, value, nil)}
	head := fill(`{"id":%s,"type":%s,"call_id":%s,"name":%s}`, item.id, kind, call.ID, call.Name)
	if call.Namespace != "" {
		head = merge(head, fill(`{"namespace":%s}`, call.Namespace))
	}
	item.start = merge(head, fill(`{"status":"in_progress",%s:""}`, field))
	item.whole = merge(head, fill(`{"status":"completed",%s:%s}`, field, value))
	return item
}

func (responses) stream(r *Request, reply Reply) (content, ending []string) {
	var events []string
	emit := func(name string, members ...jsontext.Value) {
		events = append(events, namedEvent("response."+name, append(members, fill(`{"sequence_number":%s}`, len(events)))...))
	}
	opening := fill(`{"response":%s}`, merge(responsesHead(r), fill(`{"status":"in_progress","output":[]}`)))
	emit("created", opening)
	emit("in_progress", opening)
	items, lastContent := outputItems(r, reply), len(events)
	for i, item := range items {
		emit("output_item.added", fill(`{"output_index":%s,"item":%s}`, i, item.start))
		for _, s := range item.steps {
			emit(s.name, fill(`{"item_id":%s,"output_index":%s}`, item.id, i), s.members)
			if strings.HasSuffix(s.name, ".delta") {
				lastContent = len(events)
			}
		}
		emit("output_item.done", fill(`{"output_index":%s,"item":%s}`, i, item.whole))
	}
	emit(responsesStatus(reply), fill(`{"response":%s}`, responseObject(r, reply, items)))
	return events[:lastContent], events[lastContent:]
}

func (responses) whole(r *Request, reply Reply) jsontext.Value {
	return responseObject(r, reply, outputItems(r, reply))
}

func (responses) errorEvent(e *Error) string {
	return namedEvent("response.failed", fill(`{"response":{"id":"resp_1","object":"response","status":"failed","output":[],"error":{"code":%s,"message":%s}}}`,
		cmp.Or(e.Code, "invalid_prompt"), e.Message))
}

func responsesHead(r *Request) jsontext.Value {
	object := "response"
	if strings.HasSuffix(r.Path, "/compact") {
		object = "response.compaction"
	}
	return fill(`{"id":"resp_1","object":%s,"created_at":1,"model":%s}`, object, r.Model)
}

func responsesStatus(reply Reply) string {
	if reply.Finish == Natural {
		return "completed"
	}
	return "incomplete"
}

func responseObject(r *Request, reply Reply, items []outputItem) jsontext.Value {
	var output []jsontext.Value
	for _, item := range items {
		output = append(output, item.whole)
	}
	object := merge(responsesHead(r), fill(`{"status":%s,"error":null,"output":%s}`, responsesStatus(reply), output))
	if reason := [...]string{Length: "max_output_tokens", Filtered: "content_filter"}[reply.Finish]; reason != "" {
		object = merge(object, fill(`{"incomplete_details":{"reason":%s}}`, reason))
	}
	if reply.NoUsage {
		return object
	}
	u := reply.Usage
	return merge(object, fill(`{"usage":{"input_tokens":%s,"input_tokens_details":{"cached_tokens":%s},"output_tokens":%s,"output_tokens_details":{"reasoning_tokens":%s},"total_tokens":%s}}`,
		u.Input, u.Cached, u.Output, u.Reasoning, u.Input+u.Output))
}
