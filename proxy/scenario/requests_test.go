package scenario

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const (
	pixel       = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
	imageOutput = `[{"type":"input_text","text":"a picture"},{"type":"input_image","image_url":"` + pixel + `"}]`
	patch       = "*** Begin Patch\n*** Add File: a \"b\".txt\n+c\\d\n*** End Patch\n"
)

func TestOptionsReachTheGateway(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		r, req := start(proxytest.Calling("shell", `{"cmd":"ls"}`)), asking("Hello")
		req.Tools = codexTools(t)
		req.More = jsontext.Value(`{"instructions":"Be brief.","max_output_tokens":4321,"temperature":0.25,"tool_choice":{"type":"function","name":"shell"},
			"text":{"format":{"type":"json_schema","name":"reply","strict":true,"schema":{"type":"object","properties":{"ok":{"type":"boolean"}},"additionalProperties":false}}}}`)
		r.complete(req)

		sent := r.gateway.Last()
		wantEqual(t, "model", sent.Model, proxytest.DefaultModel)
		wantIn(t, "system prompt", sent.System, "Be brief.")
		wantEqual(t, "output limit", sent.MaxTokens, 4321)
		wantEqual(t, "temperature", sent.Field("temperature")+sent.Field("generationConfig.temperature"), "0.25")
		wantEqual(t, "tool choice", sent.ToolChoice, "shell")
		if sent.Wire == profile.Gemini {
			// Gemini refuses a schema beside a forced call, so there it is asked for in words.
			wantIn(t, "schema", sent.System, `"ok"`)
		} else {
			wantIn(t, "schema", string(sent.Schema), `"ok"`)
		}
	})
}

func TestNoOptionIsInvented(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Text: "Hi"})
		r.complete(asking("Hello"))

		for _, name := range []string{"temperature", "top_p", "user", "tools", "tool_choice", "response_format", "reasoning_effort", "thinking", "toolConfig", "generationConfig.temperature"} {
			wantEqual(t, name, r.gateway.Last().Field(name), "")
		}
	})
}

func TestEveryKindOfToolMakesTheRoundTrip(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Reasoning: "Three things.", Text: "On it.", Calls: []proxytest.Call{
			{Name: "shell", Arguments: `{"cmd":"ls"}`}, {Name: "apply_patch", Input: patch}, {Name: "schedule", Arguments: `{"when":"noon"}`},
		}}, proxytest.Reply{Text: "Done."})
		req := asking("Do three things")
		req.Tools = codexTools(t)

		got := r.complete(req)
		var calls []itemFields
		for _, call := range got.calls() {
			calls = append(calls, call.itemFields)
		}
		want := []itemFields{
			{Type: "function_call", Name: "shell", Arguments: `{"cmd":"ls"}`},
			{Type: "custom_tool_call", Name: "apply_patch", Input: patch},
			{Type: "function_call", Namespace: "mcp__calendar", Name: "schedule", Arguments: `{"when":"noon"}`},
		}
		if diff := cmp.Diff(want, calls, cmpopts.IgnoreFields(itemFields{}, "ID", "CallID")); diff != "" {
			t.Fatalf("calls (-want +got):\n%s", diff)
		}

		req.extend(got, `"result"`)
		r.complete(req)
		sent := r.gateway.Last()
		assistant := sent.Messages[1]
		wantEqual(t, "the assistant's one message", fmt.Sprint(assistant.Reasoning, assistant.Text, len(assistant.Calls)), "Three things.On it.3")
		wantEqual(t, "results", fmt.Sprint(sent.Results()), "[result result result]")
		wantEqual(t, "replayed name", sent.Calls()[2].Name, sent.Tool("schedule").Name)
	})
}

func TestImageInAResultStaysAnImage(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		look := proxytest.Call{Name: "shell", Arguments: `{"cmd":"screenshot"}`}
		r, req := start(proxytest.Reply{Calls: []proxytest.Call{look, look}}, proxytest.Reply{Text: "I see."}), asking("Look")
		req.Tools = codexTools(t)
		req.extend(r.complete(req), imageOutput)
		r.complete(req)

		wantEqual(t, "images", fmt.Sprint(r.gateway.Last().Images()), fmt.Sprint([]string{pixel, pixel}))
	})
}

func TestLongerThreadKeepsItsBeginning(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Reasoning: "Again.", Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}}})
		req := request{Tools: codexTools(t), Input: []jsontext.Value{message("developer", "Rule one."), message("developer", "Rule two."), message("user", "Go")}}
		for round := range 4 {
			req.extend(r.complete(req), `"result"`)
			req.Input = append(req.Input, message("developer", fmt.Sprint("Late note ", round)))
		}

		sent := r.gateway.Requests()
		wantIn(t, "system prompt", sent[0].System, "Rule one.", "Rule two.")
		for i, later := range sent[1:] {
			earlier := sent[i]
			wantEqual(t, "system prompt", later.System, earlier.System)
			wantEqual(t, "tools", later.Field("tools"), earlier.Field("tools"))
			wantIn(t, "last message", later.LastMessage().Text, fmt.Sprint("Late note ", i))
			if diff := cmp.Diff(earlier.Messages, later.Messages[:len(earlier.Messages)], cmpopts.IgnoreUnexported(proxytest.Call{})); diff != "" {
				t.Errorf("round %d changed earlier messages:\n%s", i+1, diff)
			}
		}
	})
}

func TestCompactEndpointReadsBack(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Text: "A long answer."}, proxytest.Reply{Text: "The gist."}, proxytest.Reply{Text: "Going on."})
		req := asking("The task")
		req.extend(r.complete(req), "")

		plain := r.client
		plain.stream = false
		compacted, err := plain.post(t.Context(), "/responses/compact", req)
		if err != nil || len(compacted.Output) == 0 {
			t.Fatalf("compacting gave %+v, %v", compacted, err)
		}
		var next request
		next.extend(compacted, "")
		next.Input = append(slices.Clip(next.Input), message("user", "Continue"))
		r.complete(next)

		wantEqual(t, "the summary is sent", r.gateway.Last().Says("The gist."), true)
		wantEqual(t, "the old answer is sent", r.gateway.Last().Says("A long answer."), false)
	})
}
