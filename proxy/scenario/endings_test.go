package scenario

import (
	"fmt"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

func TestEveryFramingOfAnErrorFailsTheStream(t *testing.T) {
	const half = `data: {"choices":[{"delta":{"content":"Half"}}]}` + "\n\n"
	for _, failure := range []string{"event: error\ndata: {\"msg\":\"prompt is too long\"}", `error: {"code":400,"message":"prompt is too long"}`} {
		got := chatWire.playing(t, proxytest.Reply{Raw: half + failure + "\n\ndata: [DONE]\n\n"}).ask(asking("hi"))
		wantEqual(t, failure, got.Error.Code, "context_length_exceeded")
	}
}

func TestErrorUnderStatus200OnEveryWire(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Raw: `{"base_resp":{"status_code":1008,"status_msg":"Pay first"}}`})
		wantIn(t, "error", r.ask(asking("hi")).Error.Message, "quota", "Pay first")
	})
}

func TestNothingAtAllIsNoAnswerToAResult(t *testing.T) {
	req := thread(function("shell"), call("a", "{}"), result("a", "done"))
	wantEqual(t, "a bare [DONE]", chatWire.playing(t, sse("[DONE]")).ask(req).Status, "failed")
	wantEqual(t, "a cancelled response", halfWire.playing(t, proxytest.Reply{Raw: `{"status":"cancelled","output":[]}`}).ask(req).Status, "failed")
}

func TestLastCallOfAWholeMessageAtItsLimitIsNotRun(t *testing.T) {
	const use = `{"type":"tool_use","id":%q,"name":"shell","input":{"cmd":%q}}`
	reply := proxytest.Reply{Raw: fmt.Sprintf(`{"type":"message","stop_reason":"max_tokens","content":[`+use+`,`+use+`]}`, "a", "ls", "b", "rm -r /tm")}
	got := anthropicWire.playing(t, reply).ask(thread(function("shell")))
	wantEqual(t, "answer", got.Status+" "+callList(got), `incomplete shell({"cmd":"ls"})`)
}

func TestItemsThatComeOnlyInTheLastEventAreKept(t *testing.T) {
	const (
		thought = `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"Hm."}]}`
		said    = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"Hello"}]}`
		done    = `{"type":"response.output_item.done","item":%s}`
	)
	first, second := call("a", `{"a":1}`), call("b", `{"b":2}`)
	for _, up := range []upstream{fullWire, halfWire} {
		reply := sse(fmt.Sprintf(done, thought), fmt.Sprintf(done, first), fmt.Sprintf(finalEvent, strings.Join([]string{thought, first, said, second}, ",")))
		got := up.playing(t, reply).complete(thread(function("shell")))
		wantEqual(t, up.name, got.textOf("reasoning")+got.textOf("message")+callList(got), `Hm.Helloshell({"a":1}) shell({"b":2})`)
	}
}

func TestKeepAliveEventDoesNotEndAMessage(t *testing.T) {
	const delta = `{"type":"response.output_text.delta","delta":"a"}`
	got := halfWire.playing(t, sse(delta, `{"type":"keepalive"}`, delta, fmt.Sprintf(finalEvent, ""))).complete(asking("hi"))
	wantEqual(t, "items", len(got.Output), 1)
}

func TestFinalArgumentsMayDifferFromTheirDeltas(t *testing.T) {
	const item = `{"type":"response.output_item.%s","output_index":0,"item":{"type":"function_call","call_id":"a","name":"apply_patch","arguments":%q}}`
	delta := fmt.Sprintf(`{"type":"response.function_call_arguments.delta","output_index":0,"delta":%q}`, "{"+strings.Repeat(" ", 40)+`"input":"*** P"}`)
	r := halfWire.playing(t, sse(fmt.Sprintf(item, "added", ""), delta, fmt.Sprintf(item, "done", `{"input":"*** P"}`), fmt.Sprintf(finalEvent, "")))
	wantEqual(t, "call", callList(r.complete(thread(patchTool))), "apply_patch(*** P)")
}

func TestResponseKeepsItsIDWhenItFails(t *testing.T) {
	got := fullWire.playing(t, proxytest.Reply{Text: "Half", Break: proxytest.Cut}).ask(asking("hi"))
	wantEqual(t, "id", got.ID, got.events[0].Response.ID)
}
