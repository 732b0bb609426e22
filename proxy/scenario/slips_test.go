package scenario

import (
	"fmt"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"patchbay/proxy"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const (
	textCall     = "<tool_call>\n<function=shell>\n<parameter=cmd>\nls\n</parameter>\n</function>\n</tool_call>"
	announcement = "Found it. Let me create the file now:"
)

var listing = proxytest.Calling("shell", `{"cmd":"ls"}`)

// midTask is a request that ends in a tool's result, and then the items.
func midTask(items ...string) request {
	return thread(function("shell"), append([]string{call("a", `{"cmd":"pwd"}`), result("a", "/work")}, items...)...)
}

func TestTextCallRuns(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		for _, reply := range []proxytest.Reply{{Text: "Looking.\n" + textCall}, {Reasoning: textCall}, {Text: "<think>Look. " + textCall}} {
			r := up.playing(t, reply)
			journal := r.watch()
			got := r.complete(midTask())
			wantEqual(t, "calls", callList(got), `shell({"cmd":"ls"})`)
			wantNotIn(t, "text", got.textOf("message"), "<")
			wantIn(t, "notes", journal.notes(), "wrote as text")
		}
	})
}

func TestTextCallIsLeftAlone(t *testing.T) {
	for name, test := range map[string]struct {
		up  upstream
		req request
	}{
		"a file held it":      {chatWire, midTask(call("b", `{"cmd":"cat x"}`), result("b", textCall))},
		"no tools":            {chatWire, asking("How does Qwen call a tool?")},
		"no tool may be used": {chatWire, midTask().with(`"tool_choice":"none"`)},
		"turned off":          {chatWire.with(profile.Flags{"no_text_calls": "true"}), midTask()},
		"the whole API":       {fullWire, midTask()},
	} {
		r := test.up.playing(t, proxytest.Reply{Text: textCall})
		got := r.complete(test.req)
		wantEqual(t, name, got.textOf("message")+callList(got), textCall)
		wantEqual(t, name+": requests", len(r.gateway.Requests()), 1)
	}
}

func earlyStops() map[string]proxytest.Reply {
	return map[string]proxytest.Reply{
		"announced":    {Reasoning: "Next, the file.", Text: announcement},
		"in Chinese":   {Text: "找到了。现在让我创建文件："},
		"reasoned":     {Reasoning: "I should list the files."},
		"silent":       {},
		"unclear call": {Text: strings.Replace(textCall, "shell", "bash", 1)},
		"Groq":         {Error: &proxytest.Error{Code: "tool_use_failed", Message: "Failed to call a function. Please adjust your prompt."}},
		"Ollama":       {Text: "Listing.", StreamError: &proxytest.Error{Status: 500, Type: "api_error", Message: "error parsing tool call: invalid character ']'"}},
	}
}

func TestEarlyStopIsContinuedAndTheCacheHolds(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		for name, stop := range earlyStops() {
			r := up.playing(t, stop, listing, proxytest.Reply{Text: "Done."})
			journal, req := r.watch(), midTask()
			got := r.complete(req)
			wantEqual(t, name, callList(got), `shell({"cmd":"ls"})`)
			wantIn(t, name+": notes", journal.notes(), "asked the model again")
			nudged := r.gateway.Last()
			wantIn(t, name+": nudge", nudged.LastMessage().Text, "grants no permission")

			restarted := &proxy.Server{}
			restarted.SetConfig(r.config)
			listener := httptest.NewServer(restarted)
			r.url = listener.URL + "/v1"
			req.extend(got, `"a.txt"`)
			r.complete(req)
			listener.Close()
			next := r.gateway.Last()
			if next.System != nudged.System || !reflect.DeepEqual(next.Messages[:len(nudged.Messages)], nudged.Messages) {
				t.Errorf("%s: the next request starts with\n%+v\nand not with\n%+v", name, next.Messages, nudged.Messages)
			}
			if sent := nudged.Field("messages"); up.wire == profile.Chat && !strings.HasPrefix(next.Field("messages"), strings.TrimSuffix(sent, "]")) {
				t.Errorf("%s: the bytes of the history changed", name)
			}
		}
	})
}

func TestFinishReasonsOfLostCalls(t *testing.T) {
	for _, stop := range []proxytest.Reply{
		chunks("function_call_filter: MALFORMED_FUNCTION_CALL"), chunks("malformed_function_call"), chunks("tool_calls", `{"content":"The bug is in a.go."}`),
		sse(`{"choices":[{"delta":{},"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`, "[DONE]"),
	} {
		r := chatWire.playing(t, stop, listing)
		wantEqual(t, stop.Raw, callList(r.complete(thread(function("shell")))), `shell({"cmd":"ls"})`)
		wantIn(t, "nudge", r.gateway.Last().LastMessage().Text, "malformed")
	}
	filtered := chatWire.playing(t, chunks("content_filter: PROHIBITED_CONTENT")).ask(midTask())
	wantEqual(t, "filtered", filtered.Status+" "+filtered.Incomplete.Reason, "incomplete content_filter")
}

func TestModelIsNudgedAtMostTwiceInARow(t *testing.T) {
	r, req := chatWire.playing(t, proxytest.Reply{Text: announcement}), midTask()
	req.extend(r.complete(req), "")
	wantEqual(t, "requests", len(r.gateway.Requests()), 3)
	r.complete(req)
	wantEqual(t, "requests after the client's retry", len(r.gateway.Requests()), 4)

	r = chatWire.playing(t, chunks("malformed_function_call"))
	failed := r.ask(midTask())
	wantIn(t, "failure", failed.Error.Code+failed.Error.Message, "invalid_prompt", "still malformed")
	wantEqual(t, "requests with malformed calls", len(r.gateway.Requests()), 3)

	r = chatWire.playing(t, proxytest.Reply{})
	r.complete(midTask())
	wantEqual(t, "requests with silence", len(r.gateway.Requests()), 2)
}

func TestModelIsNotPushedOn(t *testing.T) {
	const plan, normal = "<collaboration_mode># Plan Mode (Conversational)\nPlan.", "<collaboration_mode># Collaboration Mode: Default\nPlan mode is over."
	for name, test := range map[string]struct {
		up   upstream
		req  request
		text string
	}{
		"a question":        {chatWire, midTask(), "Shall I create the file now?"},
		"an offer":          {chatWire, midTask(), "If you like, I'll create the file."},
		"a refusal":         {chatWire, midTask(), "我不能帮你做这件事。"},
		"a report":          {chatWire, midTask(), "I created the file."},
		"a denied approval": {chatWire, midTask(call("b", "{}"), result("b", "exec command rejected by user")), announcement},
		"plan mode":         {chatWire, midTask(says("developer", normal), says("developer", plan)), announcement},
		"only words wanted": {chatWire, midTask(says("user", "Don't change anything yet, just tell me.")), announcement},
		"no tools":          {chatWire, asking("Hello"), announcement},
		"the whole API":     {fullWire, midTask(), announcement},
		"turned off":        {chatWire.with(profile.Flags{"no_nudges": "true"}), midTask(), announcement},
	} {
		r := test.up.playing(t, proxytest.Reply{Text: test.text}, listing)
		wantEqual(t, name, callList(r.complete(test.req)), "")
	}
	r := chatWire.playing(t, proxytest.Reply{Text: announcement}, listing)
	wantEqual(t, "calls after plan mode", len(r.complete(midTask(says("developer", plan), says("developer", normal))).calls()), 1)
}

func TestMarkupIsNoSummaryTitleOrVerdict(t *testing.T) {
	body := fmt.Sprintf(`{"model":"patchbay","stream":true,"input":[%s]}`, says("user", "Answer in words."))
	for _, header := range [][]string{
		{"X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`}, {"X-Codex-Turn-Metadata", `{"thread_source":"thread_title"}`},
		{"X-Openai-Subagent", "guardian"}, {"X-Openai-Subagent", "review"},
	} {
		slip := proxytest.Reply{Text: "Let me look.\n" + textCall}
		events := fmt.Sprint(rawEvents(t, chatWire.playing(t, slip, proxytest.Reply{Text: "In words."}), body, header...))
		wantIn(t, header[1], events, "response.completed", "In words.")
		wantNotIn(t, header[1], events, "Let me look", "function=")

		stubborn := chatWire.playing(t, slip)
		stubborn.config.WaitLimit = -1
		events = fmt.Sprint(rawEvents(t, stubborn, body, header...))
		wantIn(t, header[1], events, "response.failed")
		wantNotIn(t, header[1], events, "function=")
	}
}

func TestLoopIsToldAndThenStopped(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r, req := start(listing), thread(function("shell"))
		journal := r.watch()
		for i := range 8 {
			req.extend(r.complete(req), `"a.txt"`)
			wantEqual(t, fmt.Sprint("warned in request ", i), r.gateway.Last().Says("same call"), i >= 4)
		}
		wantIn(t, "error", r.ask(req).Error.Message, "loop", "shell")
		wantIn(t, "notes", journal.notes(), "stopped a loop")
		wantEqual(t, "requests", len(r.gateway.Requests()), 8)
		req.Input = append(req.Input, message("user", "Go on."))
		r.complete(req)
	})
	r, req := chatWire.with(profile.Flags{"no_loop_guard": "true"}).playing(t, listing), thread(function("shell"))
	for range 10 {
		req.extend(r.complete(req), `"a.txt"`)
	}
	wantEqual(t, "warned though turned off", r.gateway.Last().Says("same call"), false)
}

func TestTooManyToolsStayReachable(t *testing.T) {
	var members []string
	for i := range 130 {
		members = append(members, function(fmt.Sprint("t", i)))
	}
	for _, complaint := range []string{
		"'tools' : maximum number of items is 128", "number of tools exceeds 128", "Too many tools",
		"Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 131 instead.",
		"Maximum tools limit reached. 131 tools have been provided but the maximum is 128.",
		"tools[0].function_declarations: [FIELD_INVALID] At most 128 function declarations can be specified.",
	} {
		script := func(r *proxytest.Request) proxytest.Reply {
			if len(r.Tools) > 128 {
				return refusing(400, complaint)
			}
			return proxytest.Calling("call_other_tool", `{"tool":"db__t129","arguments":"{\"cmd\":\"x\"}"}`)
		}
		r, req := chatWire.rig(t, script), thread(namespace("db", members...)+","+function("shell"))
		journal := r.watch()
		got := r.complete(req)
		wantEqual(t, complaint, callList(got)+" "+journal.learned(), `db/t129({"cmd":"x"}) max_tools=128`)
		req.extend(got, `"ok"`)
		r.complete(req)
		last := r.gateway.Last()
		wantIn(t, "what the model is shown", toolNames(last)+last.System+last.Calls()[0].Name, "shell", "## db__t129")
		wantEqual(t, "the call in the history", last.Calls()[0].Name, "call_other_tool")

		off := chatWire.with(profile.Flags{"no_tool_list_repair": "true"}).rig(t, script)
		wantIn(t, "error when turned off", off.ask(req).Error.Message, strings.TrimSuffix(complaint, "."))
	}
}

func TestRefusedSchemaKeepsItsTool(t *testing.T) {
	const tree = `{"type":"function","name":"plant","parameters":{"type":"object","properties":{"tree":{"$ref":"#/$defs/node"}},
"$defs":{"node":{"type":"object","properties":{"height":{"type":["integer","null"]},"kids":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}}}`
	for _, test := range []struct{ refused, complaint, lesson, tools string }{
		{"$ref", "Recursive JSON schemas are not currently supported", "inline_refs=true", "shell plant"},
		{"$ref", "tools.function.parameters: recursive $ref '#/$defs/node' cannot be inlined", "inline_refs=true", "shell plant"},
		{`"null"`, "Invalid schema for function 'plant': type must be a string", "plain_schemas=true", "shell call_other_tool"},
	} {
		onTranslatedWires(t, func(t *testing.T, up upstream) {
			r := up.rig(t, func(r *proxytest.Request) proxytest.Reply {
				if strings.Contains(r.Field("tools"), test.refused) {
					return refusing(400, test.complaint)
				}
				return proxytest.Calling("plant", `{"tree":{"kids":[{"kids":[]}]}}`)
			})
			journal := r.watch()
			wantEqual(t, "call", callList(r.complete(thread(function("shell")+","+tree))), `plant({"tree":{"kids":[{"kids":[]}]}})`)
			wantEqual(t, "lesson and tools", journal.learned()+" "+toolNames(r.gateway.Last()), test.lesson+" "+test.tools)
			wantIn(t, "what the model is shown", string(r.gateway.Last().Body), "height")
		})
	}
}
