package scenario

import (
	"fmt"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// fragment is a Chat delta of one call; members are its index and id.
func fragment(members, name, arguments string) string {
	return fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}`, members, name, arguments)
}

func TestCallsAreGatheredHoweverTheyAreNumbered(t *testing.T) {
	const both = `shell({"a":1}) shell({"b":2})`
	for name, test := range map[string]struct {
		deltas []string
		want   string
	}{
		"interleaved":    {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), fragment(`"index":1,"id":"b",`, "shell", `{"b"`), fragment(`"index":0,`, "", `:1}`), fragment(`"index":1,`, "", `:2}`)}, both},
		"no index":       {[]string{fragment(`"id":"a",`, "shell", `{"a":1}`), fragment(`"id":"b",`, "shell", `{"b":2}`)}, both},
		"no id":          {[]string{fragment("", "shell", `{"a":1}`), fragment("", "shell", `{"b":2}`)}, both},
		"one index":      {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a":1}`), fragment(`"index":0,"id":"b",`, "shell", `{"b":2}`)}, both},
		"one id":         {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a":1}`), fragment(`"index":1,"id":"a",`, "shell", `{"b":2}`)}, both},
		"name repeats":   {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), fragment(`"index":0,"id":"a",`, "shell", `:1}`)}, `shell({"a":1})`},
		"name in bits":   {[]string{fragment(`"index":0,"id":"a",`, "sh", ""), fragment(`"index":0,`, "ell", ""), fragment(`"index":0,`, "", "{}")}, `shell({})`},
		"text inside":    {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), `{"content":"Wait."}`, fragment(`"index":0,`, "", `:1}`)}, `shell({"a":1})`},
		"no arguments":   {[]string{fragment(`"index":0,"id":"a",`, "shell", "")}, `shell({})`},
		"as an object":   {[]string{`{"tool_calls":[{"id":"a","function":{"name":"shell","arguments":{"a":1}}}]}`}, `shell({"a":1})`},
		"twice quoted":   {[]string{fragment(`"id":"a",`, "shell", `"{\"a\":1}"`)}, `shell({"a":1})`},
		"sent again":     {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), fragment(`"index":0,`, "", `:1}`), fragment(`"index":0,"id":"a",`, "shell", `{"a":1}`)}, `shell({"a":1})`},
		"ids change":     {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), fragment(`"index":0,"id":"b",`, "shell", `:1}`)}, `shell({"a":1})`},
		"index moves":    {[]string{fragment(`"index":0,"id":"a",`, "shell", `{"a"`), fragment(`"index":1,"id":"a",`, "", `:1}`)}, `shell({"a":1})`},
		"bare, then one": {[]string{fragment("", "list", ""), fragment("", "shell", `{"a":1}`)}, `list({}) shell({"a":1})`},
		"only space":     {[]string{fragment(`"id":"a",`, "shell", " ")}, `shell({})`},
		"braces in text": {[]string{fragment("", "shell", `{"a":"}\"}`), fragment("", "shell", `"}`)}, `shell({"a":"}\"}"})`},
		"legacy":         {[]string{`{"function_call":{"name":"shell","arguments":"{\"a\":1}"}}`}, `shell({"a":1})`},
		"not guessed":    {[]string{fragment(`"id":"a",`, "shell", `{"a":1}{"b":2}`)}, `shell({"a":1}{"b":2})`},
	} {
		t.Run(name, func(t *testing.T) {
			got := chatWire.playing(t, chunks("stop", test.deltas...)).complete(thread(function("shell") + "," + function("list")))
			wantEqual(t, "calls", callList(got), test.want)
			if calls := got.calls(); len(calls) == 2 && calls[0].CallID == calls[1].CallID {
				t.Error("the calls share an id")
			}
		})
	}
}

func TestJoinedCallsAreSplitWithinLimits(t *testing.T) {
	for name, test := range map[string]struct {
		arguments string
		calls     int
	}{
		"two": {`{"a":1} {"b":2}`, 2}, "64": {strings.Repeat("{}", 64), 64}, "65": {strings.Repeat("{}", 65), 1},
		"junk": {`{}{}x`, 1}, "not objects": {`{}[]`, 1}, "unfinished": {`{}{"a"`, 1},
		"over 1 MiB": {`{}{"a":"` + strings.Repeat("x", 1<<20) + `"}`, 1},
	} {
		r := chatWire.with(profile.Flags{"split_joined_calls": "true"}).playing(t, chunks("tool_calls", callDelta("shell", test.arguments)), chunks("length", callDelta("shell", "{}{}")))
		wantEqual(t, name, len(r.complete(thread(function("shell"))).calls()), test.calls)
		wantEqual(t, "calls after the output cap", len(r.ask(thread(function("shell"))).calls()), 0)
	}
}

func TestCutOffCallIsNeverDone(t *testing.T) {
	cut := callDelta("apply_patch", `{"input":"*** Begin Patch\n*** Delete`)
	for status, reply := range map[string]proxytest.Reply{"incomplete": chunks("length", cut), "failed": sse(`{"choices":[{"delta":`+cut+`}]}`, "[DONE]")} {
		got := chatWire.playing(t, reply).ask(thread(patchTool))
		wantEqual(t, "status", got.Status, status)
		for _, e := range got.events {
			wantNotIn(t, "event", e.Type, ".done")
		}
	}
}

func TestCustomInputIsUnwrappedOnlyWhenClear(t *testing.T) {
	const patch = "*** Begin Patch\n+a \"b\" \\ é😀\n*** End Patch"
	quoted := func(text string) string { return fmt.Sprintf("%q", text) }
	for arguments, want := range map[string]string{
		`{"input":` + quoted(patch) + `}`:               patch,
		`{ "input" : "*** \u00e9\ud83d\ude00" , "x":1}`: "*** é😀",
		`{"patch":` + quoted(patch) + `}`:               patch,
		quoted(patch):                                   patch,
		patch:                                           patch,
		`{"input":` + quoted("```diff\n"+patch+"\n```") + `}`:             patch,
		`{"input":` + quoted("apply_patch <<'EOF'\n"+patch+"\nEOF") + `}`: patch,
		`{"input":` + quoted(`{"input":`+quoted(patch)+`}`) + `}`:         patch,
		"{\"input\":\"*** Begin Patch\n+raw line end\n*** End Patch\"}":   "*** Begin Patch\n+raw line end\n*** End Patch",
		`{"path":"a","text":"b"}`:                                         `{"path":"a","text":"b"}`,
	} {
		r := chatWire.playing(t, proxytest.Reply{Raw: inPieces(arguments)})
		wantEqual(t, arguments, callList(r.complete(thread(patchTool))), "apply_patch("+want+")")
	}
}

// inPieces streams a call of apply_patch a character at a time.
func inPieces(arguments string) string {
	deltas := []string{callDelta("apply_patch", "")}
	for _, r := range arguments {
		deltas = append(deltas, fragment(`"index":0,`, "", string(r)))
	}
	return chunks("tool_calls", deltas...).Raw
}

func TestCustomInputStreamsAsItArrives(t *testing.T) {
	deltas := 0
	for _, e := range chatWire.playing(t, proxytest.Reply{Raw: inPieces(`{"input":"*** Begin"}`)}).complete(thread(patchTool)).events {
		deltas += strings.Count(e.Type, "custom_tool_call_input.delta")
	}
	wantEqual(t, "deltas", deltas, len("*** Begin"))
}

func TestInlineThinkingIsReasoning(t *testing.T) {
	for content, want := range map[string][2]string{
		"\n<think>plan</think>\n\nAnswer":                     {"plan", "Answer"},
		"<thinking>a</thinking>One <thinking>b</thinking>two": {"ab", "One two"},
		"<mm:think>a < b</mm:think>x <":                       {"a < b", "x <"},
		"Use <think>tags</think> so":                          {"", "Use <think>tags</think> so"},
		"<think>a</think>The <think> tag":                     {"a", "The <think> tag"},
		"<think>a</think>Write `<think>b</think>`":            {"a", "Write `<think>b</think>`"},
		"<thin": {"", "<thin"},
	} {
		for _, size := range []int{1, 3, 100} {
			got := chatWire.playing(t, proxytest.Reply{Text: content, ChunkSize: size}).complete(asking("hi"))
			wantEqual(t, content, [2]string{got.textOf("reasoning"), got.textOf("message")}, want)
		}
	}
}

func TestMissingThinkOpener(t *testing.T) {
	for content, want := range map[string]string{"plan</think>Answer": "Answer", "No tag at all": "No tag at all"} {
		got := chatWire.with(profile.Flags{"implicit_think": "true"}).playing(t, proxytest.Reply{Text: content, ChunkSize: 2}).complete(asking("hi"))
		wantEqual(t, content, got.textOf("message"), want)
	}
}

func TestSurrogatePairSplitBetweenChunks(t *testing.T) {
	got := chatWire.playing(t, chunks("stop", `{"content":"a\ud83d"}`, `{"content":"\ude00 \\ud83d \udc00"}`)).complete(asking("hi"))
	wantEqual(t, "text", got.textOf("message"), "a😀 \\ud83d \uFFFD")
}

func TestEmptyAnswerFailsOnlyAfterAUsersMessage(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Reasoning: "Hm.", Text: "\n"})
		wantIn(t, "error", r.ask(asking("hi")).Error.Message, "acme", "empty")
		r.complete(thread(function("shell"), call("a", "{}"), result("a", "done")))
	})
}

func TestChunkThatOnlyLooksLikeTheLastIsReadInFull(t *testing.T) {
	got := chatWire.playing(t, chunks("stop", `{"content":"a"}`, `{"content":"b"}`, `{"content":"c","refusal":"d"}`, `{"content":"\"}"}`)).complete(asking("hi"))
	wantEqual(t, "text", got.textOf("message"), `abcd"}`)
}

func TestCountsThatAreNotReportedAreUnknown(t *testing.T) {
	for details, unknown := range map[string]bool{"": true, `,"prompt_tokens_details":{"cached_tokens":0},"completion_tokens_details":{"reasoning_tokens":0}`: false} {
		r := chatWire.playing(t, sse(`{"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":1`+details+`}}`))
		journal := r.watch()
		r.complete(asking("hi"))
		wantEqual(t, "unknown", [2]bool{journal.last().Usage.CacheUnknown, journal.last().Usage.ReasoningUnknown}, [2]bool{unknown, unknown})
	}
}
