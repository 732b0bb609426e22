package toolmap

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

const runSchema = `{"type":"object","properties":{"cmd":{"type":"string"},"ms":{"type":"number"},"n":{"type":"integer"},"tty":{"type":"boolean"},
"rule":{"type":"array","items":{"type":"string"}},"either":{"type":["string","integer"]},"free":{},
"node":{"anyOf":[{"$ref":"#/$defs/node"},{"type":"null"}]}},
"$defs":{"node":{"type":"object","properties":{"size":{"type":"integer"},"kids":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}}`

func mapOf(t *testing.T, quirks profile.Profile, tools ...conv.Tool) *Map {
	tools = append(tools, conv.Tool{Type: "function", Name: "run", Parameters: rawjson.Value(runSchema)}, conv.Tool{Type: "custom", Name: "apply_patch", Grammar: rawjson.Text("start")})
	m, failure := New(tools, Options{Profile: &quirks, Note: func(record.NoteKind, string, ...any) {}})
	if failure != nil {
		t.Fatal(failure)
	}
	return m
}

// called sends one call in pieces, and returns it as name(text). Its deltas must add up to that text.
func called(t *testing.T, m *Map, name string, pieces ...string) (got string) {
	t.Helper()
	deltas := ""
	calls := NewCalls(m, nil, func(e conv.Event) {
		switch e.Kind {
		case conv.CallDelta:
			deltas += e.Text.String()
		case conv.CallDone:
			got += e.Call.Name + "(" + e.Text.String() + ")"
			if deltas != e.Text.String() {
				t.Errorf("the deltas make %q, but the call has %q", deltas, e.Text)
			}
		}
	})
	calls.Emit(conv.Event{Kind: conv.CallFragment, Call: conv.Call{ID: "a", ToolName: conv.ToolName{Name: name}}})
	for _, piece := range pieces {
		calls.Emit(conv.Event{Kind: conv.CallFragment, Text: rawjson.Quote(piece)})
	}
	calls.Finish(conv.Stop)
	return got
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestArgumentsAreFitted(t *testing.T) {
	on, off := mapOf(t, profile.Profile{}), mapOf(t, profile.Profile{NoArgumentRepair: true})
	for sent, want := range map[string]string{
		`{ "cmd": "sleep 1.0", "ms": 9000.0 }`:                    `{ "cmd": "sleep 1.0", "ms": 9000 }`,
		`{"ms":"9e3","n":" -2.0","tty":"True","cmd":"a:"}`:        `{"ms":9000,"n":-2,"tty":true,"cmd":"a:"}`,
		`{"rule":"[\"touch\", \"1.0\"]","ms":"0.5"}`:              `{"rule":["touch", "1.0"],"ms":0.5}`,
		`{"node":"{\"kids\":[{\"size\":\"3\"},{\"size\":4.0}]}"}`: `{"node":{"kids":[{"size":3},{"size":4}]}}`,
		`{"node":"null","either":2.0}`:                            `{"node":null,"either":2}`,
	} {
		wantEqual(t, called(t, on, "run", strings.Split(sent, "")...), "run("+want+")")
		wantEqual(t, called(t, off, "run", sent), "run("+sent+")")
	}
}

func TestArgumentsWithNoOneReadingAreLeft(t *testing.T) {
	m := mapOf(t, profile.Profile{})
	for _, sent := range []string{
		`{"cmd":"[\"ls\"]"}`, `{"cmd":"true"}`, `{"cmd":["ls"]}`, `{"cmd":1.0}`, `{"either":"5"}`, `{"free":"5","other":"true","more":1.0}`, `{"free":1.0}`,
		`{"n":"1.5"}`, `{"n":"007"}`, `{"ms":1.0000000000000000001}`, `{"ms":1e999999999}`, `{"ms":1e-999999999}`, `{"tty":"yes"}`, `{"tty":"1"}`,
		`{"rule":"git status"}`, `{"rule":"{}"}`, `{"ms":""}`, `{"ms":"null"}`, `{"ms":9000.0`, `{:}`,
	} {
		wantEqual(t, called(t, m, "run", strings.Split(sent, "")...), "run("+sent+")")
	}
}

func TestPiecesThatRepeat(t *testing.T) {
	m := mapOf(t, profile.Profile{})
	for want, pieces := range map[string][]string{
		`{"cmd":"a"}`:         {`{`, `{"cmd":`, `{"cmd":"a`, `{"cmd":"a"}`, `{"cmd":"a"}`},
		`{"cmd":"b"}`:         {`{"cmd"`, `:"b"}`, `{"cmd":"b"}`},
		`{"cmd":"c"}`:         {`{}`, `{"cmd"`, `:"c"}`},
		`{"free":{"free":1}}`: {`{"free":`, `{"free":1}`, `}`},
		`{"cmd":"aaa"}`:       {`{"cmd":"`, `a`, `a`, `a"}`},
		`{"cmd":"d"}{"ms":1}`: {`{"cmd":"d"}`, `{"ms":1}`},
	} {
		wantEqual(t, called(t, m, "run", pieces...), "run("+want+")")
	}
}

func TestTemplateTokensAreTakenOffNames(t *testing.T) {
	on, off := mapOf(t, profile.Profile{}), mapOf(t, profile.Profile{NoTextCalls: true})
	for _, name := range []string{
		"run<|channel|>commentary", "functions.run<|channel|>analysis<|constrain|>json", "functions.run:3", "[TOOL_CALLS]run[ARGS]", "<tool_call>run\n",
		"<function=run>", "run</arg_value>", "function<｜tool▁sep｜>run", "to=functions.run json", `run"`,
	} {
		wantEqual(t, called(t, on, name, "{}"), "run({})")
		wantEqual(t, called(t, off, name, "{}"), name+"({})")
	}
	for _, name := range []string{"assistant<|channel|>analysis", "run<|end|>apply_patch", "rerun", "run fast", "run<arg_key>cmd"} {
		wantEqual(t, called(t, on, name, "{}"), name+"({})")
	}
}

func patched(t *testing.T, m *Map, patch string) string {
	t.Helper()
	return strings.TrimSuffix(strings.TrimPrefix(called(t, m, "apply_patch", strings.Split(fmt.Sprintf(`{"input":%q}`, patch), "")...), "apply_patch("), ")")
}

func TestPatchMarkersAreMended(t *testing.T) {
	const body = "*** Add File: a b.md\n+*** End Patch ***\n+** bold **  \n"
	const want = patchStart + "\n" + body + patchEnd
	on, off := mapOf(t, profile.Profile{}), mapOf(t, profile.Profile{NoArgumentRepair: true})
	for _, patch := range []string{
		"*** Begin Patch ***\n" + body + "*** End Patch ***\n", "**begin patch**\n" + body + "***End of Patch", body + patchEnd,
		patchStart + "\n" + body + "+" + patchEnd, want + "\n" + patchEnd, patchStart + "\n" + want, strings.Replace(want, "Add File: ", "Create file:", 1),
		"*** Begin Patch ***\n" + strings.Replace(body, ".md", ".md ***", 1) + patchEnd,
	} {
		wantEqual(t, patched(t, on, patch), want)
		wantEqual(t, patched(t, off, patch), patch)
	}
	wantEqual(t, patched(t, on, want+"\n"+want), patchStart+"\n"+body+body+patchEnd)
	wantEqual(t, patched(t, on, "```\n*** Begin Patch ***\n"+body+patchEnd+"\n```"), want)
}

func TestPatchesWithNoOneReadingAreLeft(t *testing.T) {
	m := mapOf(t, profile.Profile{})
	const update = patchStart + "\n*** Update File: a\n*** Move to: b\n@@ -1 +1 @@\n *** Begin Patch ***\n-*** End Patch\n+x\n*** End of File\n" + patchEnd
	for _, patch := range []string{
		update, "\n" + update + "\n", strings.ReplaceAll(update, "\n", "\r\n"), "*** Begin Patch ***\n*** Add File: a\n+cut off", "cd sub\n" + update,
		patchStart + "\n*** Add File: stars ***\n+" + patchEnd + "\n" + patchEnd, update + "\n+more\n" + patchEnd, "--- a/x\n+++ b/x\n@@\n-a\n+b", "",
	} {
		wantEqual(t, patched(t, m, patch), patch)
	}
}

func TestReferencesAreInlined(t *testing.T) {
	schema := string(mapOf(t, profile.Profile{InlineRefs: true}).Functions[0].Parameters)
	if strings.Contains(schema, "$") || !strings.Contains(schema, `"kids":{"type":"array","items":{"description":"Has the form of node, as above.","type":"object"}}`) {
		t.Errorf("got %s", schema)
	}
	// Each level refers twice to the next, which would double the size forty times.
	var levels []string
	for i := range 40 {
		levels = append(levels, fmt.Sprintf(`"d%d":{"type":"object","properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d"},"c":{"$ref":"#"}}}`, i, i+1))
	}
	inlined := inlineReferences(rawjson.Value(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(levels, ",") + `}}`))
	if len(inlined) > 4*mostInlined || !inlined.IsObject() || strings.Contains(string(inlined), "$ref") {
		t.Errorf("got %d bytes: %.200s", len(inlined), inlined)
	}
}

func TestFoldedToolsStayReachable(t *testing.T) {
	server := conv.Tool{Type: "namespace", Name: "db"}
	for i := range 4 {
		server.Members = append(server.Members, conv.Tool{Type: "function", Name: fmt.Sprint("t", i), Parameters: rawjson.Value(`{"type":"object","properties":{"n":{"type":"integer"}}}`)})
	}
	for want, quirks := range map[string]profile.Profile{
		"db__t0 run apply_patch call_other_tool":                  {MaxTools: 4},
		"db__t0 db__t1 db__t2 db__t3 run apply_patch":             {MaxTools: 6},
		"db__t0 db__t1 db__t2 db__t3 apply_patch call_other_tool": {PlainSchemas: true},
		"call_other_tool": {MaxTools: 1},
	} {
		m := mapOf(t, quirks, server)
		var names []string
		for _, function := range m.Functions {
			names = append(names, function.Name)
		}
		wantEqual(t, strings.Join(names, " "), want)
		for _, name := range []string{"db__t0", "db__t3", "run"} {
			if strings.Contains(want, name) == strings.Contains(m.OtherTools.String(), "## "+name) {
				t.Errorf("%s is not in exactly one of %q and %q", name, want, m.OtherTools)
			}
		}
	}
	m := mapOf(t, profile.Profile{MaxTools: 4}, server)
	wantEqual(t, called(t, m, otherToolsName, `{"tool":"db__t3",`, `"arguments":"{\"n\":\"1\"}"}`), `t3({"n":1})`)
	wantEqual(t, called(t, m, "db__t3", `{"n":1}`), `t3({"n":1})`)
	wantEqual(t, called(t, m, otherToolsName, `{"tool":"none","arguments":{}}`), `none({})`)
}

// Mending keeps every line of content in its order, and the deltas add up whatever the markers are.
func TestRandomPatchesKeepTheirContent(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), mapOf(t, profile.Profile{})
	lines := []string{
		patchStart, patchEnd, patchEnd, "*** Begin Patch ***", "**End Patch**", "+" + patchEnd, "*** Add File: a", "*** update file:b ***", "*** End of File",
		"+new", "-old", " same", "@@", "", "+* item", "+crlf\r",
	}
	content := func(patch string) []string {
		return slices.DeleteFunc(strings.Split(strings.TrimSpace(patch), "\n"), func(line string) bool { return line == "" || strings.Contains(line, "**") })
	}
	for range 1500 {
		patch := lines[random.IntN(4)]
		for range random.IntN(6) {
			patch += "\n" + lines[random.IntN(len(lines))]
		}
		patch += "\n" + lines[random.IntN(6)]
		if got := patched(t, m, patch); !slices.Equal(content(got), content(patch)) {
			t.Fatalf("%q became %q", patch, got)
		}
	}
}
