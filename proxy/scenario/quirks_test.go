package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

func TestOddEndingsAreToldApart(t *testing.T) {
	stop := func(reason string) proxytest.Reply {
		return sse(fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q}}`, reason))
	}
	const overflow, half = "context_length_exceeded", `{"content":"Half"}`
	for name, test := range map[string]struct {
		up    upstream
		reply proxytest.Reply
		code  string
	}{
		"full window":            {chatWire, chunks("model_context_window_exceeded", half), overflow},
		"full Messages window":   {anthropicWire, stop("model_context_window_exceeded"), overflow},
		"no room for a token":    {chatWire, chunks("length"), overflow},
		"error as the finish":    {chatWire, chunks("error", half), "server_error"},
		"error in the choice":    {chatWire, sse(`{"choices":[{"error":{"code":429,"message":"Busy"}}]}`, "[DONE]"), "rate_limit_exceeded"},
		"error in a list":        {chatWire, proxytest.Reply{Raw: `[{"error":{"message":"The input token count is over"}}]`}, overflow},
		"unnamed Messages error": {anthropicWire, sse(`{"type":"error","error":{"type":"overloaded_error"}}`), "rate_limit_exceeded"},
		"unnamed native error":   {halfWire, sse(`{"type":"error","code":"context_length_exceeded","message":"Long"}`), overflow},
		"[DONE] on Messages":     {anthropicWire, sse("[DONE]"), "server_error"},
		"[DONE] on Responses":    {halfWire, sse("[DONE]"), "server_error"},
	} {
		wantEqual(t, name, test.up.playing(t, test.reply).ask(asking("hi")).Error.Code, test.code)
	}
}

func TestRedactedThinkingReturnsUnchanged(t *testing.T) {
	r := anthropicWire.playing(t, proxytest.Reply{Reasoning: "Hm.", Redacted: true, Calls: []proxytest.Call{{Name: "shell", Arguments: "{}"}}}, proxytest.Reply{Text: "ok"})
	req := thread(function("shell")).with(`"reasoning":{"effort":"low"}`)
	req.extend(r.complete(req), `"done"`)
	r.complete(req)
	wantIn(t, "request", string(r.gateway.Last().Body), `"redacted_thinking"`, r.gateway.Last().Sign("Hm."))
}

func TestEverySpellingOfCachedTokens(t *testing.T) {
	for members, want := range map[string]record.Usage{
		`"prompt_tokens":9,"prompt_cache_hit_tokens":4`:  {Input: 9, Cached: 4, Output: 1},
		`"prompt_tokens":9.0,"cached_tokens":4`:          {Input: 9, Cached: 4, Output: 1},
		`"prompt_tokens":9,"cache_read_input_tokens":40`: {Input: 49, Cached: 40, Output: 1},
	} {
		r := chatWire.playing(t, sse(`{"choices":[{"delta":{"content":"ok"},"finish_reason":"stop","usage":{"completion_tokens":1,`+members+`}}]}`))
		journal := r.watch()
		r.complete(asking("hi"))
		want.ReasoningUnknown = true
		wantEqual(t, members, *journal.last().Usage, want)
	}
}

func TestRarerItemsReachAChatModel(t *testing.T) {
	output := func(part string) string {
		return `{"type":"mcp_tool_call_output","call_id":"a","output":{"content":[` + part + `]}}`
	}
	for item, want := range map[string]string{
		output(`{"type":"image","mimeType":"image/png","data":"AA=="}`):                                    `"url":"data:image/png;base64,AA=="`,
		output(`{"type":"resource_link","uri":"file:///a"}`):                                               "uri: file:///a",
		`{"role":"assistant","content":[{"type":"refusal","refusal":"No."}]}`:                              `"content":"No."`,
		`{"type":"image_generation_call","result":"` + strings.Repeat("A", 64) + `"}`:                      `"url":"data:image/png;base64,AAAA`,
		`{"type":"tool_search_call","execution":"server","arguments":{"query":"maps"}}`:                    "query: maps",
		`{"type":"function_call","call_id":"b","namespace":"gone","name":"f","arguments":"{}"}`:            `"name":"gone__f"`,
		`{"role":"user","content":[{"type":"input_file","file_data":"data:application/pdf;base64,AA=="}]}`: `"file_data":"data:application/pdf;base64,AA=="`,
	} {
		wantIn(t, item, sentFor(t, chatWire, thread(function("shell"), call("a", "{}"), item)), want)
	}
}

func TestRootOfReferencesBecomesOneObject(t *testing.T) {
	const tool = `{"type":"function","name":"f","parameters":{"allOf":[{"$ref":"#/$defs/a"},{"required":["x","y"]}],"$defs":{"a":{"properties":{"x":{}},"required":["x"]}}}}`
	wantIn(t, "request", sentFor(t, chatWire, thread(tool)), `"type":"object","properties":{"x":{}},"required":["x","y"]`)
}

func TestNestedNamespacesMayShareTheirLastName(t *testing.T) {
	r, inner := chatWire.playing(t, proxytest.Calling("b__db__read", "{}")), namespace("db", function("read"))
	got := r.complete(thread(namespace("a", inner) + "," + namespace("b", inner) + "," + namespace("a", inner)))
	wantEqual(t, "tools", toolNames(r.gateway.Last()), "a__db__read b__db__read")
	wantEqual(t, "call", callList(got), "b.db/read({})")
}

func TestForcedCallIsAskedForInWordsWhereItIsRefused(t *testing.T) {
	r := anthropicWire.with(profile.Flags{"no_forced_tools": "true"}).playing(t, proxytest.Calling("shell", "{}"))
	r.complete(thread(function("shell")).with(`"tool_choice":{"type":"function","name":"shell"}`))
	wantEqual(t, "tool_choice", r.gateway.Last().Field("tool_choice"), `{"type":"auto"}`)
	wantIn(t, "system", r.gateway.Last().System, "calling shell")
}

func TestUsersOwnFieldsAndHeadersAreSent(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	acme := r.config.Gateways["acme"]
	acme.Headers, acme.Body = map[string]string{"X-Team": "blue"}, map[string]jsontext.Value{"stream_options": []byte(`{"a":1}`), "model": []byte(`"other"`)}
	r.edit(catalog.Edits{"max_output_tokens": "2000"})
	r.complete(asking("hi"))
	sent := r.gateway.Last()
	wantEqual(t, "sent", sent.Header.Get("X-Team")+sent.Field("stream_options")+sent.Field("model")+sent.Field("max_tokens"), `blue{"include_usage":true,"a":1}coder2000`)
}

func TestRequestsAreLabelledByKind(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	journal := r.watch()
	for kind, test := range map[record.Kind][3]string{
		record.Title:      {"patchbay", "X-Codex-Turn-Metadata", `{"thread_source":"thread_title"}`},
		record.Compaction: {"patchbay", "X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`},
		record.Review:     {"patchbay", "X-Openai-Subagent", "review"},
		record.SubAgent:   {"patchbay", "X-Openai-Subagent", "collab_spawn"},
		record.Background: {"gpt-6-luna", "X-Codex-Turn-Metadata", `{"request_kind":"memory"}`},
	} {
		rawEvents(t, r, fmt.Sprintf(`{"model":%q,"input":"hi"}`, test[0]), test[1:]...)
		wantEqual(t, "kind", journal.last().Kind, kind)
		wantEqual(t, "model", r.gateway.Last().Field("model"), "coder")
	}
}

func TestAutoReportsTheComplaintOfAServerWithoutChat(t *testing.T) {
	r := responsesFirst(t, func(in *proxytest.Request) proxytest.Reply {
		if in.Wire == profile.Responses {
			return refusing(400, "Something is wrong")
		}
		return refusing(404, "no such route")
	})
	wantIn(t, "error", r.ask(asking("hi")).Error.Message, "Something is wrong")
}
