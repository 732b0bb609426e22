package e2e

import (
	"regexp"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

// delegating plays a parent, which spawns a helper and waits for it, and that helper.
func delegating(version string) proxytest.Script {
	const task, result = "Count the herons", "There are seventeen herons"
	return func(r *proxytest.Request) proxytest.Reply {
		switch parent := r.Says("Delegate this"); {
		case !parent && r.Says(task):
			return saying(result)
		case !parent:
			return saying("I was given no task")
		case len(r.Calls()) == 0 && version == "v1":
			return proxytest.Calling("spawn_agent", `{"message":"`+task+`"}`)
		case len(r.Calls()) == 0:
			return proxytest.Calling("spawn_agent", `{"task_name":"counter","fork_turns":"none","message":"`+task+`"}`)
		case r.Says(result):
			return saying("The helper says seventeen.")
		case len(r.Calls()) > 3:
			return saying("No result came: " + results(r))
		case version == "v1":
			id := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(results(r))
			return proxytest.Calling("wait_agent", `{"targets":["`+id+`"],"timeout_ms":20000}`)
		}
		return proxytest.Calling("wait_agent", `{"timeout_ms":20000}`)
	}
}

func TestSubAgentReturnsAResult(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		for _, version := range []string{"v1", "v2"} {
			t.Run(version, func(t *testing.T) {
				s := scene{upstream: up, model: []string{"multi_agent_version", version, "supports_search_tool", "false"}, script: delegating(version)}.start(t)

				wantEqual(t, "answer", s.exec("Delegate this").answer(), "The helper says seventeen.")
				wantIn(t, "activity", s.run("activity"), "sub-agent")
			})
		}
	})
}

func escalate(file string) proxytest.Reply {
	return proxytest.Calling("exec_command", `{"cmd":"echo ran > `+file+`","login":false,"sandbox_permissions":"require_escalated","justification":"Needs to write"}`)
}

func TestFailedGuardianApprovesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.addUpstream("agent", chatUpstream, &proxytest.Gateway{Script: proxytest.InOrder(escalate("risky.txt"), saying("Finished."))})
	reviewer := h.addUpstream("reviewer", anthropicUpstream, &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Quota()})})
	h.run("set", "auto_review_model", "reviewer/coder")
	h.serve()

	wantEqual(t, "answer", h.configureCodex(currentCodex).attempt("--approve-for-me", "Write a file").answer(), "Finished.")
	wantEqual(t, "the chosen reviewer was asked", reviewer.Last().Says("risky.txt"), true)
	wantEqual(t, "file", h.read("risky.txt"), "")
}

func TestGuardianOnAGatewayWithoutSchemas(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		agent := proxytest.InOrder(escalate("allowed.txt"), escalate("denied.txt"), saying("Finished."))
		guardian := proxytest.InOrder(saying(`{"outcome":"allow"}`), saying(`{"outcome":"deny","rationale":"Too risky today"}`))
		s := scene{upstream: up, rules: []proxytest.Rule{proxytest.NoSchemas}, script: func(r *proxytest.Request) proxytest.Reply {
			if r.Says(`"outcome"`) { // the schema, which now stands in the prompt
				return guardian(r)
			}
			return agent(r)
		}}.start(t)

		wantEqual(t, "answer", s.exec("--approve-for-me", "Write two files").answer(), "Finished.")
		wantEqual(t, "allowed file", s.read("allowed.txt"), "ran\n")
		wantEqual(t, "denied file", s.read("denied.txt"), "")
		wantIn(t, "what the agent was told", results(s.gateway.Last()), "Too risky today")
		wantEqual(t, "refusals, since the first is remembered", len(s.gateway.Refusals()), 1)
		wantIn(t, "activity", s.run("activity"), "guardian")
	})
}

func TestReview(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, script: proxytest.InOrder(shell("git status --short"), saying("The new file looks right."))}.start(t)
		if out := finish(t, s.command(need(t, "git"), "init", "--quiet")); out.failed {
			t.Fatal(out.stderr)
		}
		s.write("new.txt", "new\n")

		wantIn(t, "review", s.exec(unconfined, "review", "--uncommitted").answer(), "The new file looks right.")
		wantIn(t, "tool result", results(s.gateway.Last()), "new.txt")
		wantIn(t, "activity", s.run("activity"), "review")
	})
}

func TestCompaction(t *testing.T) {
	const summary = "So far: the harbour log was read."
	onEveryWire(t, func(t *testing.T, up upstream) {
		for name, flags := range map[string][]string{
			"local":  nil,
			"remote": {"--config", `model_providers.patchbay.capabilities={remote_compaction="v2"}`},
		} {
			t.Run(name, func(t *testing.T) {
				nearlyFull := thinking("Read it.", shell("cat harbour.log"))
				nearlyFull.Usage = &proxytest.Usage{Input: 95_000, Output: 10}
				s := scene{upstream: up, model: []string{"context_window", "100k"}, script: proxytest.InOrder(nearlyFull, saying(summary), saying("Done."))}.start(t)
				s.write("harbour.log", "three ships came in\n")

				wantEqual(t, "answer", s.exec(append(flags, unconfined, "Read the log")...).answer(), "Done.")
				requests := s.gateway.Requests()
				if len(requests) != 3 {
					t.Fatalf("got %d requests, want a turn, a compaction and a turn", len(requests))
				}
				wantEqual(t, "passed on as a native compaction", requests[1].Compact, name == "remote" && up == nativeUpstream)
				wantEqual(t, "the tool's output in the compaction", requests[1].Says("three ships"), true)
				wantEqual(t, "the tool's output afterwards", requests[2].Says("three ships"), false)
				wantEqual(t, "the summary afterwards", requests[2].Says(summary), true)
				wantEqual(t, "compactions in the activity", strings.Count(s.run("activity"), "compaction"), 1)
			})
		}
	})
}

func TestResumeAfterProxyRestart(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, script: proxytest.InOrder(thinking("A private thought.", shell("echo one")), saying("First."), saying("Second."))}.start(t)
		first := s.exec(unconfined, "Begin")
		before := s.gateway.Last()

		s.proxy.kill()
		s.serve()

		wantEqual(t, "answer", s.exec(unconfined, "resume", first.thread, "Go on").answer(), "Second.")
		after := s.gateway.Last()
		wantEqual(t, "reasoning", thoughts(after), "A private thought.")
		call := len(before.Messages) - 2
		wantEqual(t, "signature", after.Messages[call].Signature, before.Messages[call].Signature)
		wantEqual(t, "system prompt", after.System, before.System)
		wantEqual(t, "tools", after.Field("tools"), before.Field("tools"))
	})
}
