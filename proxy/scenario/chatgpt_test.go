package scenario

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/proxytest/plantest"
)

const planSlug = "chatgpt/" + plantest.PlainModel

// planRig has a ChatGPT plan as its active gateway, and acme beside it.
func planRig(t *testing.T) (*rig, *plantest.Backend) {
	plan := plantest.Start(t, &plantest.Backend{Model: proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Reasoning: "Hm.", Text: "ok"})}})
	preset, _ := profile.FindPreset(profile.PlanPreset)
	login := func(context.Context) (gateway.Secrets, error) {
		return gateway.Secrets{Key: plan.Tokens()[0], Headers: map[string]string{"Chatgpt-Account-Id": plantest.AccountID}}, nil
	}
	acme := proxytest.Start(t, &proxytest.Gateway{})
	return newRig(t, acme, configure(plantest.PlainModel,
		&gateway.Gateway{Name: "chatgpt", URL: plan.URL, Preset: preset, Secrets: login},
		&gateway.Gateway{Name: "acme", URL: acme.URL, Wire: profile.Chat})), plan
}

// sendAsCodex posts a body with Codex's headers for a thread on slug, or with none if slug is empty.
func (r *rig) sendAsCodex(path, slug, body string) (reply http.Header, text string) {
	r.t.Helper()
	call, _ := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+path, strings.NewReader(body))
	call.Header = http.Header{"Authorization": {"Bearer " + token}}
	if slug != "" {
		for name, value := range map[string]string{
			"X-Codex-Turn-Metadata": fmt.Sprintf(`{"model":%q}`, slug), "Originator": "codex_cli_rs", "User-Agent": "codex_cli_rs/1",
			"X-From-A-Later-Codex": "kept", "Cookie": "local", "Chatgpt-Account-Id": "another", "X-Openai-Actor-Authorization": "patchbay",
		} {
			call.Header.Set(name, value)
		}
	}
	response, err := r.http.Do(call)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.Header, string(answer)
}

func planBody(model, moreInput string) string {
	return fmt.Sprintf(`{"model":%q,"input":[%s%s],"stream":true,"store":false,"include":["reasoning.encrypted_content"],"client_metadata":{"a":"b"},`+
		`"tools":[{"type":"namespace","name":"image_gen","tools":[]},{"type":"web_search"}]}`, model, message("user", "Hello"), moreInput)
}

func TestThePlanGetsCodexsRequestWhole(t *testing.T) {
	r, plan := planRig(t)
	reply, text := r.sendAsCodex("/responses", planSlug, planBody(planSlug, ""))
	wantIn(t, "the answer", text, "response.completed", `"encrypted_content":"patchbay1:`)
	got, want := jsontext.Value(plan.Model.Last().Body), jsontext.Value(planBody(plantest.PlainModel, ""))
	if got.Canonicalize() != nil || want.Canonicalize() != nil || string(got) != string(want) {
		t.Errorf("the plan got\n%s\nwant\n%s", got, want)
	}
	sent := plan.Model.Last().Header
	wantEqual(t, "headers at the plan", sent.Get("User-Agent")+" "+sent.Get("X-From-A-Later-Codex")+sent.Get("Cookie"), "codex_cli_rs/1 kept")
	wantEqual(t, "headers at Codex", reply.Get("X-Codex-Secondary-Used-Percent")+" "+reply.Get("X-Codex-Turn-State")+reply.Get("Set-Cookie"), "7 turn-state-of-the-plan")
}

func TestThePlanGetsNoReasoningFromBeforePatchbay(t *testing.T) {
	r, plan := planRig(t)
	old := `,{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"of-another-provider"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hi"}]},`
	r.sendAsCodex("/responses", planSlug, planBody(planSlug, old+string(message("user", "Go on"))))
	if sent := string(plan.Model.Last().Body); !strings.Contains(sent, "Go on") || strings.Contains(sent, "of-another-provider") {
		t.Errorf("the plan got %s", sent)
	}
}

func TestOnlyCodexsThreadsOnThePlanReachIt(t *testing.T) {
	r, plan := planRig(t)
	for _, test := range []struct{ path, slug, want string }{
		{"/responses", "", "only Codex's own requests"},
		{"/alpha/search", "", "only Codex's own requests"},
		{"/alpha/search", "acme/coder", "is not on one"},
		{"/images/edits", "acme/coder", "is not on one"},
	} {
		_, text := r.sendAsCodex(test.path, test.slug, planBody(planSlug, ""))
		wantIn(t, test.path, text, test.want)
	}
	wantEqual(t, "requests at the plan", len(plan.Model.Requests())+len(plan.ToolCalls()), 0)
}

func TestARefusedLoginIsExplainedWithoutItsToken(t *testing.T) {
	r, plan := planRig(t)
	plan.Revoke()
	for _, path := range []string{"/responses", "/alpha/search"} {
		if _, text := r.sendAsCodex(path, planSlug, planBody(planSlug, "")); !strings.Contains(text, "[redacted] has expired") || strings.Contains(text, "--key-stdin") {
			t.Errorf("%s answered %s", path, text)
		}
	}
}
