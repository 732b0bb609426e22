package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
)

func TestDamagedHistoryIsMended(t *testing.T) {
	for name, test := range map[string]struct {
		items []string
		roles string
		holds []string
	}{
		"cut-off arguments":  {[]string{call("a", `{"cmd":"ls /sr`), result("a", "error")}, "user assistant tool", []string{"ls /sr"}},
		"empty arguments":    {[]string{call("a", ""), result("a", "done")}, "user assistant tool", []string{`"arguments":"{}"`}},
		"unanswered call":    {[]string{call("a", "{}"), says("user", "Stop.")}, "user assistant tool user", []string{"interrupted"}},
		"orphan result":      {[]string{result("gone", "stray words")}, "user user", []string{"stray words"}},
		"double result":      {[]string{call("a", "{}"), result("a", "first"), result("a", "second")}, "user assistant tool user", []string{"first", "second"}},
		"repeated, empty id": {[]string{call("", "{}"), call("", "{}"), result("", "one"), result("", "two")}, "user assistant tool tool", []string{"one", "two"}},
		"text between calls": {[]string{call("a", "{}"), assistantSays("And now"), call("b", "{}"), result("b", "B"), result("a", "A")}, "user assistant tool tool", []string{"And now"}},
		"note in a batch": {
			[]string{call("a", "{}"), call("b", "{}"), imageResult("a"), says("developer", "Mind the rule."), result("b", "B")},
			"user assistant tool tool user user", []string{pixel, `[Developer message]\nMind the rule.`},
		},
		"agent in a batch": {
			[]string{call("a", "{}"), `{"type":"agent_message","author":"/root/x","recipient":"/root","content":[{"type":"encrypted_content","encrypted_content":"count files"}]}`, call("b", "{}"), result("a", "A"), result("b", "B")},
			"user assistant tool tool user", []string{"from /root/x to /root", "count files"},
		},
		"ciphertext":  {[]string{`{"type":"agent_message","author":"a","recipient":"b","content":[{"type":"encrypted_content","encrypted_content":"gAAAAABsecret"}]}`}, "user user", []string{"unavailable"}},
		"empty agent": {[]string{`{"type":"agent_message","author":"a","recipient":"b","content":[]}`}, "user", nil},
		"local shell and MCP": {
			[]string{`{"type":"local_shell_call","call_id":"s","action":{"command":["ls"]}}`, `{"type":"local_shell_call_output","id":"s","output":"listing"}`,
				call("m", "{}"), `{"type":"mcp_tool_call_output","call_id":"m","output":{"content":[{"type":"text","text":"row 1"},{"type":"text","text":"row 2"}]}}`},
			"user assistant tool assistant tool", []string{"listing", `row 1\nrow 2`},
		},
		"unknown type": {[]string{`{"type":"future_plan","id":"x","name":{"a":1},"content":7,"tools":["x"],"steps":[{"text":"tidy up"}]}`}, "user user", []string{"future_plan", "tidy up"}},
		"foreign state": {
			[]string{`{"type":"compaction","encrypted_content":"gAAAAforeign"}`, `{"type":"reasoning","summary":[],"encrypted_content":"gAAAAforeign"}`, `{"type":"web_search_call","action":{"query":"herons"}}`},
			"user user user", []string{"another provider", "herons"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
			r.complete(thread(function("shell"), test.items...))
			wantEqual(t, "roles", roles(r.gateway.Last()), test.roles)
			wantIn(t, "request", string(r.gateway.Last().Body), test.holds...)
			wantNotIn(t, "request", string(r.gateway.Last().Body), "gAAAAforeign", "gAAAABsecret")
		})
	}
}

func TestUnknownItemsAndDropsAreRecorded(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	journal := r.watch()
	r.complete(thread(`{"type":"code_interpreter"},{"type":"web_search"}`, `{"type":"future_plan","text":"x"}`))
	wantIn(t, "notes", journal.notes(), "future_plan", "code_interpreter", "web_search")
}

func TestOnlyLeadingDeveloperMessagesAreTheSystemPrompt(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Text: "ok"})
		req := request{Input: []jsontext.Value{message("developer", "One."), message("system", "Two."), message("user", "Go."), message("developer", "Late.")}}
		r.complete(req.with(`"instructions":"Zero."`))
		wantEqual(t, "system", r.gateway.Last().System, "Zero.\n\nOne.\n\nTwo.")
		wantIn(t, "last message", r.gateway.Last().LastMessage().Text, "[Developer message]", "Late.")
	})
}

func TestTextOnlyModelGetsAPlaceholder(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Text: "ok"})
		r.edit(catalog.Edits{"input_modalities": "text"})
		r.complete(thread(function("shell"), call("a", "{}"), imageResult("a")))
		wantEqual(t, "images", len(r.gateway.Last().Images()), 0)
		wantIn(t, "result", r.gateway.Last().Results()[0], "cannot see it")
	})
}

func TestWhatNoRepairCanSaveIsAClearError(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	for want, req := range map[string]request{
		"multi_agent_call":     thread("", `{"type":"multi_agent_call","action":"spawn"}`),
		"previous_response_id": thread("").with(`"previous_response_id":"resp_1"`),
		"nowhere":              {Model: "nowhere/coder", Input: asking("hi").Input},
		"missing":              thread(function("shell")).with(`"tool_choice":{"type":"function","name":"missing"}`),
	} {
		got := r.ask(req)
		wantEqual(t, "code", fmt.Sprint(got.httpStatus, got.Error.Code), "400invalid_prompt")
		wantIn(t, "message", got.Error.Message, want)
	}
	wantEqual(t, "requests", len(r.gateway.Requests()), 0)
}

func randomItem(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	id := pick("a", "b", "c", "", "functions.shell:0", strings.Repeat("long", 30))
	return pick(
		says("user", pick("Go on.", "", " ")), says("developer", "A note."), assistantSays(pick("Working.", "", "\n")),
		call(id, pick("{}", `{"cmd":"ls"}`, `{"cmd":"l`, "", "[]", "{}{}")), call(id, "{}"),
		result(id, pick("done", "")), result(id, "done"), imageResult(id),
		fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"apply_patch","input":"x\n\"y\""}`, "p"+id),
		fmt.Sprintf(`{"type":"custom_tool_call_output","call_id":%q,"output":"ok"}`, "p"+id),
		`{"type":"reasoning","summary":[{"type":"summary_text","text":"Hm."}]`+pick("}", `,"encrypted_content":"patchbay1:0000:thinking::forged"}`),
		`{"type":"agent_message","author":"a","recipient":"b","content":[{"type":"input_text","text":"Hi."}]}`,
	)
}

// The gateways are strict, so a request that they take is a valid one.
func TestAnyHistoryGivesAValidRequest(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r, random := start(proxytest.Reply{Text: "ok"}), rand.New(rand.NewPCG(1, 1))
		for range 250 {
			items := make([]string, random.IntN(14))
			for i := range items {
				items[i] = randomItem(random)
			}
			tools := []string{"", function("shell") + "," + patchTool}[random.IntN(2)]
			if got := r.ask(thread(tools, items...)); got.Status != "completed" {
				t.Fatalf("%s for\n%s", got.Error.Message, strings.Join(items, "\n"))
			}
		}
	})
}

func TestExtendingAHistoryKeepsTheEarlierBytes(t *testing.T) {
	r, random := chatWire.playing(t, proxytest.Reply{Text: "ok"}), rand.New(rand.NewPCG(2, 2))
	for range 40 {
		var items []string
		before := ""
		for range 6 {
			for range random.IntN(6) {
				items = append(items, randomItem(random))
			}
			items = append(items, says("user", "Next."))
			r.complete(thread(function("shell"), items...))
			body := string(r.gateway.Last().Body)
			if !strings.HasPrefix(body, before) {
				t.Fatalf("%s\ndoes not start with\n%s", body, before)
			}
			before = body[:strings.LastIndex(body, `],"stream"`)]
			items = append(items, assistantSays("Yes."))
		}
	}
}

func TestLongResultsArriveWholeOnEveryTurn(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Text: "ok"})
		var items, outputs []string
		for turn := range 6 {
			id, output := fmt.Sprint("call_", turn), strings.Repeat(fmt.Sprintf("\tprint(\"配置 %d\\n\")\n", turn), 500)
			items, outputs = append(items, call(id, "{}"), result(id, output)), append(outputs, output)
			r.complete(thread(function("shell"), items...))
			if !slices.Equal(r.gateway.Last().Results(), outputs) {
				t.Fatalf("turn %d: the results changed on their way", turn)
			}
		}
	})
}
