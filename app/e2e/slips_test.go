package e2e

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

const announcement = "Found it. Let me create the file now:"

func qwenCall(command string) string {
	return "<tool_call>\n<function=exec_command>\n<parameter=cmd>\n" + command + "\n</parameter>\n<parameter=login>\nfalse\n</parameter>\n</function>\n</tool_call>"
}

func deepSeekCall(command string) string {
	return "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"exec_command\">\n<｜DSML｜parameter name=\"cmd\" string=\"true\">" + command +
		"</｜DSML｜parameter>\n<｜DSML｜parameter name=\"login\" string=\"false\">false</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
}

func patching(patch string) proxytest.Reply {
	return proxytest.Reply{Calls: []proxytest.Call{{Name: "apply_patch", Input: patch}}}
}

// finishing is a Chat answer with nothing but a finish reason.
func finishing(reason string) proxytest.Reply {
	return proxytest.Reply{Raw: fmt.Sprintf(`data: {"choices":[{"delta":{},"finish_reason":%q}]}`+"\n\ndata: [DONE]\n\n", reason)}
}

func lostCall() proxytest.Reply {
	return proxytest.Reply{Error: &proxytest.Error{Status: http.StatusBadRequest, Code: "tool_use_failed", Message: "Failed to call a function. Please adjust your prompt."}}
}

// onRepairedWires leaves out the gateway with the whole API, whose answers pass through.
func onRepairedWires(t *testing.T, test func(*testing.T, upstream)) {
	t.Parallel()
	for _, up := range upstreams {
		if up != nativeUpstream {
			t.Run(up.name, func(t *testing.T) {
				t.Parallel()
				test(t, up)
			})
		}
	}
}

func TestTaskSurvivesEverySlip(t *testing.T) {
	onRepairedWires(t, func(t *testing.T, up upstream) {
		malformed := lostCall()
		if up == chatUpstream {
			malformed = finishing("function_call_filter: MALFORMED_FUNCTION_CALL")
		}
		s := scene{upstream: up, script: proxytest.InOrder(
			saying("Starting.\n"+qwenCall("echo qwen >> log")), saying(deepSeekCall("echo deepseek >> log")), saying("<think>"+qwenCall("echo thought >> log")),
			saying(announcement), shell("echo announced >> log"),
			thinking("Now the next line.", saying("")), shell("echo reasoned >> log"),
			malformed, shell("echo malformed >> log"),
			proxytest.Calling("exec_command<|channel|>commentary", `{"cmd":"echo fitted >> log","login":"false","yield_time_ms": 9000.0,"prefix_rule":"[\"touch\"]"}`),
			patching("*** Begin Patch ***\n*** Add File: patched.txt\n+*** kept ***\n*** End Patch ***"),
			saying("Done."),
		)}.start(t)

		first := s.exec(unconfined, "Write the log")

		wantEqual(t, "answer", first.answer(), "Done.")
		wantEqual(t, "log", s.read("log"), "qwen\ndeepseek\nthought\nannounced\nreasoned\nmalformed\nfitted\n")
		wantEqual(t, "patched file", s.read("patched.txt"), "*** kept ***\n")
		wantIn(t, "activity", s.run("activity", "--json"), "wrote as text", "only announced", "malformed call", "fitted the arguments", "markers of a patch")

		s.proxy.kill()
		s.serve()
		s.exec(unconfined, "resume", first.thread, "Thanks")
		requests := s.gateway.Requests()
		for i, earlier := range requests[:len(requests)-1] {
			later := requests[i+1]
			if later.System != earlier.System || later.Field("tools") != earlier.Field("tools") || !reflect.DeepEqual(later.Messages[:len(earlier.Messages)], earlier.Messages) {
				t.Errorf("request %d does not start with the one before it, which breaks the prompt cache", i+1)
			}
		}
	})
}

func TestWhatIsNoSlipIsLeftAlone(t *testing.T) {
	t.Parallel()
	danger := qwenCall("touch ran")
	var script proxytest.Script
	s := scene{upstream: chatUpstream, script: func(r *proxytest.Request) proxytest.Reply { return script(r) }}.start(t)
	s.write("notes.md", danger)
	open := s.startAppServer()
	polls := make([]proxytest.Reply, 10)
	for i := range polls {
		polls[i] = shell("sleep 0; echo not yet")
	}
	for name, replies := range map[string][]proxytest.Reply{
		"a quoted file":       {shell("cat -n notes.md"), saying(danger)},
		"markup in a fence":   {saying("Qwen writes:\n```\n" + danger + "\n```")},
		"markup in a quote":   {saying("> " + strings.ReplaceAll(danger, "\n", "\n> "))},
		"beside a real call":  {{Text: danger, Calls: shell("true").Calls}, saying("Done.")},
		"a question":          {shell("true"), saying("Found it. Shall I create the file now?")},
		"an offer":            {shell("true"), saying("如果需要，我来创建这个文件。")},
		"a refusal":           {saying("I can't help with that.")},
		"a final report":      {shell("true"), saying("The file is there now. Next, run the tests.")},
		"polling":             append(polls, saying("It is up.")),
		"text that is JSON":   {shell(`echo '["9000.0"]' > kept.txt`), saying("Done.")},
		"a patch with no end": {patching("*** Begin Patch ***\n*** Add File: ran\n+half"), saying("It failed.")},
	} {
		script = proxytest.InOrder(replies...)
		before := len(s.gateway.Requests())
		open.openThread().expect(replies[len(replies)-1].Text, name)
		wantEqual(t, name+": requests", len(s.gateway.Requests())-before, len(replies))
		wantEqual(t, name+": warned of a loop", s.gateway.Last().Says("same call"), false)
	}
	wantEqual(t, "files", finish(t, s.command("ls")).stdout, "kept.txt\nnotes.md\n")
	wantEqual(t, "a command's text", s.read("kept.txt"), `["9000.0"]`+"\n")
}

func TestNoNudgeAfterADeniedApproval(t *testing.T) {
	t.Parallel()
	agent := proxytest.InOrder(escalate("denied.txt"), saying(announcement), shell("echo ran > denied.txt"))
	guardian := proxytest.InOrder(saying(`<tool_call>{"name":"verdict","arguments":{"outcome":"allow"}}</tool_call>`), saying(`{"outcome":"deny"}`))
	s := scene{upstream: chatUpstream, script: func(r *proxytest.Request) proxytest.Reply {
		if r.Format != "" {
			return guardian(r)
		}
		return agent(r)
	}}.start(t)

	wantEqual(t, "answer", s.exec("--approve-for-me", "Write the file").answer(), announcement)
	wantEqual(t, "file", s.read("denied.txt"), "")
}

func TestNoNudgeInPlanMode(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream, script: proxytest.InOrder(saying(announcement))}.start(t)
	open := s.startAppServer().openThread()

	for mode, requests := range map[string]int{"plan": 1, "default": 3} {
		before := len(s.gateway.Requests())
		const turn = `{"threadId":%q,"input":[{"type":"text","text":"Add a file"}],"collaborationMode":{"mode":%q,"settings":{"model":"patchbay"}}}`
		open.call("turn/start", fmt.Sprintf(turn, open.id, mode), new(struct{}))
		for open.next().Method != "turn/completed" {
		}
		wantEqual(t, "requests in "+mode+" mode", len(s.gateway.Requests())-before, requests)
	}
}

func TestMarkupIsNoSummary(t *testing.T) {
	t.Parallel()
	nearlyFull := shell("true")
	nearlyFull.Usage = &proxytest.Usage{Input: 95_000, Output: 10}
	s := scene{upstream: chatUpstream, model: []string{"context_window", "100k"}, script: proxytest.InOrder(
		nearlyFull, saying(deepSeekCall("touch ran")), saying("So far: one command."), saying("Done."),
	)}.start(t)

	wantEqual(t, "answer", s.exec(unconfined, "Begin").answer(), "Done.")
	wantEqual(t, "the summary afterwards", s.gateway.Last().Says("So far: one command."), true)
	wantEqual(t, "the markup afterwards", s.gateway.Last().Says("DSML"), false)
}

func TestProhibitedContentIsReportedAsFiltered(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream, script: proxytest.InOrder(finishing("content_filter: PROHIBITED_CONTENT"))}.start(t)

	wantIn(t, "failure", s.attempt("Hello").failure, "filter")
	wantEqual(t, "requests", len(s.gateway.Requests()), 1)
}

func TestLoopIsToldAndThenStopped(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		s := scene{upstream: chatUpstream, release: release, script: proxytest.InOrder(shell("echo again >> log; ls"))}.start(t)

		wantIn(t, "failure", s.attempt(unconfined, "List the files").failure, "Patchbay stopped this turn", "exec_command")
		wantEqual(t, "runs", strings.Count(s.read("log"), "again"), 8)
		wantIn(t, "what the model was told", results(s.gateway.Requests()[4]), "same call")
	})
}

func refusal(message string) *proxytest.Error { return &proxytest.Error{Message: message} }

func atMostTools(limit int) proxytest.Rule {
	return func(r *proxytest.Request) *proxytest.Error {
		if len(r.Tools) > limit {
			return refusal(fmt.Sprintf("'tools' : maximum number of items is %d", limit))
		}
		return nil
	}
}

func noRecursion(r *proxytest.Request) *proxytest.Error {
	if strings.Contains(string(r.Body), `"$ref"`) {
		return refusal("Recursive JSON schemas are not currently supported")
	}
	return nil
}

func mcpConfigWith(t *testing.T, tools int) string {
	return strings.Replace(mcpConfig(t), `= "1" }`, fmt.Sprintf(`= "%d" }`, tools), 1)
}

func TestRefusedToolListStaysReachable(t *testing.T) {
	const name = "mcp__parts_inventory__sub_assemblies"
	onRepairedWires(t, func(t *testing.T, up upstream) {
		for tools, call := range map[int]proxytest.Reply{
			2:   proxytest.Calling(name, `{"part":"bolt","tree":{"children":[{"children":[]}]}}`),
			130: proxytest.Calling("call_other_tool", `{"tool":"`+name+`","arguments":"{\"part\":\"bolt\"}"}`),
		} {
			s := scene{
				upstream: up, config: mcpConfigWith(t, tools), rules: []proxytest.Rule{atMostTools(128), noRecursion}, script: proxytest.InOrder(call, saying("Counted.")),
			}.start(t)

			wantEqual(t, "answer", s.exec(unconfined, "How many bolts?").answer(), "Counted.")
			last := s.gateway.Last()
			wantIn(t, "tool result", results(last), "42 of bolt, says sub_assemblies")
			wantEqual(t, "listed", last.Tool(name).Name != "", tools == 2)
			wantEqual(t, "described in words", last.Says("## "+name), tools == 130)
			wantEqual(t, "refusals", len(s.gateway.Refusals()), 1)
		}
	})
}
