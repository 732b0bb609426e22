package scenario

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

func agentTools(name, description string, others ...string) string {
	var members []string
	for _, messenger := range []string{"spawn_agent", "send_message", "followup_task"} {
		members = append(members, fmt.Sprintf(`{"type":"function","name":%q,"parameters":{"type":"object","properties":{"message":{"type":"string","encrypted":true}}}}`, messenger))
	}
	for _, other := range others {
		members = append(members, function(other))
	}
	return fmt.Sprintf(`{"type":"namespace","name":%q,"description":%q,"tools":[%s]}`, name, description, strings.Join(members, ","))
}

const agentsDescription = "Tools for spawning and managing sub-agents."

func TestSubAgentHelpers(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Calls: []proxytest.Call{{Name: "spawn_agent", Arguments: `{"message":"count"}`}, {Name: "wait_agent", Arguments: "{}"}}})
		calls := r.complete(thread(agentTools("collaboration", agentsDescription, "wait_agent") + "," + function("send_message"))).calls()
		wantEqual(t, "tools", toolNames(r.gateway.Last()), "spawn_agent collaboration__send_message followup_task wait_agent send_message")
		wantIn(t, "system", r.gateway.Last().System, "spawn_agent, collaboration__send_message, followup_task, wait_agent.")
		wantNotIn(t, "request", r.gateway.Last().Field("tools"), "encrypted")
		wantIn(t, "spawn", string(calls[0].raw), `"namespace":"collaboration"`, `"encrypted_function_args":[]`)
		wantNotIn(t, "wait", string(calls[1].raw), "encrypted_function_args")
	})
}

func TestRenamedAgentNamespaceIsRefusedOnlyWhenCertain(t *testing.T) {
	r, family := chatWire.playing(t, proxytest.Reply{Text: "ok"}), []string{"wait_agent", "interrupt_agent", "list_agents"}
	wantIn(t, "error", r.ask(thread(agentTools("crew", agentsDescription, family...))).Error.Message, "crew", "tool_namespace")
	r.complete(thread(agentTools("crew", "Something else.", family...)))
	r.complete(thread(agentTools("crew", agentsDescription, family[:2]...)))
}

func TestNativeAgentMessagesCanBePreserved(t *testing.T) {
	const agent = `{"type":"agent_message","author":"a","recipient":"b","content":[{"type":"input_text","text":"Hi."}]}`
	for flag, kept := range map[string]bool{"true": true, "false": false} {
		r := upstream{wire: profile.Responses, flags: profile.Flags{"preserve_native_agent_messages": flag}}.playing(t, proxytest.Reply{Text: "ok"})
		r.complete(thread("", agent))
		wantEqual(t, "kept", strings.Contains(string(r.gateway.Last().Body), agent), kept)
	}
}

func TestGuardianUsesItsParentsModel(t *testing.T) {
	r, other := chatWire.playing(t, proxytest.Reply{Text: "ok"}), &proxytest.Gateway{}
	r.edit(nil, chatWire.start(t, "other", other))
	journal := r.watch()
	review := thread(agentTools("collaboration", agentsDescription))
	review.Model, review.CacheKey = "codex-auto-review", "guardian:"
	wantIn(t, "with no parent", r.ask(review).Error.Message, "auto_review_model")

	r.complete(request{Model: "other/coder", Input: asking("hi").Input})
	wantNotIn(t, "a plain turn", other.Last().System, "restrictions")
	r.complete(review)
	wantIn(t, "system", other.Last().System, "restrictions")
	wantNotIn(t, "system", other.Last().System, "sub-agent")
	wantEqual(t, "kind", journal.last().Kind, record.Guardian)

	r.config.AutoReviewModel = "acme/coder"
	r.complete(review)
	wantEqual(t, "requests to the review model", len(r.gateway.Requests()), 1)
}

func TestGuardianNoteIsForChatOnly(t *testing.T) {
	for _, up := range []upstream{anthropicWire, halfWire, fullWire} {
		r, review := up.playing(t, proxytest.Reply{Text: "ok"}), asking("hi")
		review.CacheKey = "guardian:"
		r.complete(review)
		wantEqual(t, up.name, r.gateway.Last().System, "")
	}
}

func TestCompactionTrigger(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		r := up.playing(t, proxytest.Reply{Reasoning: "Hm.", Text: "We fixed \"it\"."}, proxytest.Reply{Text: "ok"}, proxytest.Reply{Text: "We f", Finish: proxytest.Length})
		long := thread(function("shell"), call("a", "{}"), result("a", "done"), `{"type":"compaction_trigger"}`)
		got := r.complete(long)
		wantEqual(t, "output", fmt.Sprint(len(got.Output), got.Output[0].Type), "1compaction")
		r.complete(request{Input: []jsontext.Value{got.Output[0].raw}})
		wantIn(t, "summary", r.gateway.Last().LastMessage().Text, `We fixed "it".`)
		wantEqual(t, "a summary cut short", r.ask(long).Status, "failed")
	})
}

func TestCompactFallsBackWhereTheEndpointIsMissing(t *testing.T) {
	r := fullWire.rig(t, func(in *proxytest.Request) proxytest.Reply {
		if in.Compact {
			return refusing(404, "no such route")
		}
		return proxytest.Reply{Text: "The summary."}
	})
	r.stream = false
	for range 2 {
		got, err := r.post(t.Context(), "/responses/compact", asking("The task."))
		if err != nil || len(got.Output) != 2 {
			t.Fatal(got, err)
		}
		wantIn(t, "output", got.textOf("message")+string(got.Output[1].raw), "The task.", "The summary.")
	}
	wantEqual(t, "requests", len(r.gateway.Requests()), 3)
}

func TestGuardianCanAskBeforeItsParentsFirstAnswerEnds(t *testing.T) {
	hold := make(chan struct{})
	r := chatWire.playing(t, proxytest.Reply{Text: "Running.", Hold: hold}, proxytest.Reply{Text: "allow"})
	reviewer, review := *r, asking("hi")
	review.Model, review.CacheKey = "codex-auto-review", "guardian:"
	var once sync.Once
	r.onEvent = func(event) {
		once.Do(func() {
			wantEqual(t, "review", reviewer.ask(review).Status, "completed")
			close(hold)
		})
	}
	r.complete(asking("hi"))
}

func TestLocalCompactionNeedsASummary(t *testing.T) {
	r := chatWire.playing(t, proxytest.Calling("shell", "{}"))
	events := rawEvents(t, r, `{"model":"patchbay","input":"Summarise.","stream":true}`, "X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`)
	wantIn(t, "ending", string(events[len(events)-1]["response"]), "failed", "no summary")
}
