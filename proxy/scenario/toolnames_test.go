package scenario

import (
	"fmt"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

func TestNamesAreSafeUniqueAndMappedBack(t *testing.T) {
	long := strings.Repeat("very_long_", 9)
	tools := strings.Join([]string{
		namespace("a", function("b__c"), function(long+"x"), function(long+"y"), function("dotted.é")),
		namespace("a__b", function("c")), function("a__b__c"),
		namespace("outer", namespace("inner", function("read"))), namespace("other", namespace("inner", function("read"))),
	}, ",")
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.rig(t, func(in *proxytest.Request) (reply proxytest.Reply) {
			for _, tool := range in.Tools {
				reply.Calls = append(reply.Calls, proxytest.Call{Name: tool.Name, Arguments: "{}"})
			}
			return reply
		})
		req := thread(tools)
		got := r.complete(req)
		wantEqual(t, "calls", callList(got), fmt.Sprintf("a/b__c({}) a/%sx({}) a/%[1]sy({}) a/dotted.é({}) a__b/c({}) a__b__c({}) inner/read({}) other.inner/read({})", long))
		first := r.gateway.Last()
		wantEqual(t, "inherited description", first.Tool("outer__inner__read").Description, "About inner.")

		req.extend(got, `"ok"`)
		r.complete(req)
		wantEqual(t, "names on the next turn", toolNames(r.gateway.Last()), toolNames(first))
		for i, call := range r.gateway.Last().Calls() {
			wantEqual(t, "replayed name", call.Name, first.Tools[i].Name)
		}
	})
}

func callDelta(name, arguments string) string {
	return fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"c1","function":{"name":%q,"arguments":%q}}]}`, name, arguments)
}

func TestOtherSpellingsAreTakenOnlyWhenClear(t *testing.T) {
	tools := namespace("db", function("query"), function("read")) + "," + namespace("fs", function("read")) + "," + namespace("empty") + "," + function("plain.dot")
	for spelled, want := range map[[2]string]string{
		{"db.query", "{}"}:  "db/query({})",
		{"query", "{}"}:     "db/query({})",
		{"fs.read", "{}"}:   "fs/read({})",
		{"read", "{}"}:      "read({})",
		{"plain.dot", "{}"}: "plain.dot({})",
		{"db_tool", `{"tool":"query","arguments":{"q":1}}`}:   `db/query({"q":1})`,
		{"empty_tool", `{"tool":"go","arguments":{"far":1}}`}: `empty/go({"far":1})`,
	} {
		r := chatWire.playing(t, chunks("tool_calls", callDelta(spelled[0], spelled[1])))
		wantEqual(t, spelled[0], callList(r.complete(thread(tools))), want)
		wantIn(t, "tools", toolNames(r.gateway.Last()), "empty_tool")
	}
}

func TestToolChoiceIsRequalified(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r, tools := up.playing(t, proxytest.Reply{Text: "ok"}), namespace("db", function("query"))+","+function("shell")
		r.complete(thread(tools).with(`"tool_choice":{"type":"function","namespace":"db","name":"query"}`))
		wantEqual(t, "choice", r.gateway.Last().ToolChoice, "db__query")
		r.complete(thread(tools).with(`"tool_choice":{"type":"allowed_tools","mode":"required","tools":[{"type":"function","name":"shell"}]}`))
		wantEqual(t, "allowed", toolNames(r.gateway.Last())+" "+r.gateway.Last().ToolChoice, "shell required")
	})
}

func TestHoistedAndLoadedToolsCanBeCalled(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Calling("db__query", "{}"))
		loaded := `{"type":"tool_search_output","call_id":"s","tools":[` + namespace("db", function("query")) + `]}`
		got := r.complete(thread(`{"type":"tool_search","execution":"client"}`,
			`{"type":"additional_tools","role":"developer","tools":[`+namespace("functions", function("shell"), patchTool)+`]}`,
			`{"type":"tool_search_call","call_id":"s","execution":"client","arguments":{"query":"db"}}`, loaded))
		wantEqual(t, "tools", toolNames(r.gateway.Last()), "tool_search shell apply_patch db__query")
		wantIn(t, "search result", r.gateway.Last().Results()[0], "db__query")
		wantEqual(t, "calls", callList(got), "db/query({})")
	})
}

func TestSchemasAreFitted(t *testing.T) {
	for _, test := range []struct {
		flags      profile.Flags
		sent, want string
	}{
		{nil, `null`, `{"type":"object","properties":{}}`},
		{nil, `{"properties":{"encrypted":{"type":"string","encrypted":true}}}`, `{"properties":{"encrypted":{"type":"string"}},"type":"object"}`},
		{nil, `{"oneOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"},"n":{"type":"number"}}}]}`,
			`{"type":"object","properties":{"k":{"anyOf":[{"const":"a"},{"const":"b"}]},"n":{"type":"number"}}}`},
		{profile.Flags{"drop_keywords": "format"}, `{"type":"object","properties":{"format":{"type":"string","format":"uri"}}}`, `{"type":"object","properties":{"format":{"type":"string"}}}`},
		{profile.Flags{"explicit_types": "true"}, `{"type":"object","properties":{"a":{"enum":[1]},"b":{"type":"string","anyOf":[{"const":"x"}]}}}`,
			`{"type":"object","properties":{"a":{"enum":[1],"type":"number"},"b":{"anyOf":[{"const":"x","type":"string"}]}}}`},
	} {
		r := chatWire.with(test.flags).playing(t, proxytest.Reply{Text: "ok"})
		r.complete(thread(`{"type":"function","name":"f","parameters":` + test.sent + `}`))
		wantEqual(t, "schema", string(r.gateway.Last().Tools[0].Parameters), test.want)
	}
}

func TestStrictSurvivesFlattening(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Text: "ok"})
		r.complete(thread(namespace("db", `{"type":"function","name":"f","strict":true,"parameters":{"type":"object","properties":{},"required":[],"additionalProperties":false}}`)))
		wantEqual(t, "strict", r.gateway.Last().Tools[0].Strict, true)
	})
}

func TestHalfNativeServerKeepsBuiltInsUntilItRefusesThem(t *testing.T) {
	g := &proxytest.Gateway{Script: func(in *proxytest.Request) proxytest.Reply {
		if strings.Contains(string(in.Body), "code_interpreter") {
			return refusing(400, "tool type code_interpreter is not supported")
		}
		return proxytest.Reply{Text: "ok"}
	}}
	config := configure("coder", upstream{wire: profile.Responses}.start(t, "acme", g))
	r := newRig(t, g, config)
	r.complete(thread(`{"type":"web_search"},{"type":"code_interpreter"},` + function("shell")))
	wantIn(t, "request", string(g.Last().Body), `{"type":"web_search"}`, `"shell"`)
	wantEqual(t, "requests", len(g.Requests()), 2)
}
