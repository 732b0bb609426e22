package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/proxytest"
	"patchbay/proxy/proxytest/plantest"
)

const (
	liteSlug  = "chatgpt/" + plantest.LiteModel
	plainSlug = "chatgpt/" + plantest.PlainModel
)

// logIn configures a Codex and gives it a made-up ChatGPT login, once every address that it could use is the backend's.
func (h *home) logIn(release string, plan *plantest.Backend) *codex {
	h.t.Helper()
	plantest.Start(h.t, plan)
	h.env = append(h.env, plan.CodexVariable())
	c := h.configureCodex(release)
	path := filepath.Join(h.codex, "config.toml")
	config, err := os.ReadFile(path)
	check(h.t, err)
	check(h.t, os.WriteFile(path, append([]byte(plan.CodexConfig()), config...), 0o600))
	check(h.t, os.WriteFile(filepath.Join(h.codex, "auth.json"), []byte(plan.AuthFile()), 0o600))
	return c
}

func (h *home) addPlan(plan *plantest.Backend) outcome {
	return h.try("", "gateway", "add", "chatgpt", "--url", plan.URL)
}

// echoing has a model run `echo` on the user's last word, in whichever way its tools allow, and then answer.
func echoing(answer string) proxytest.Script {
	return func(r *proxytest.Request) proxytest.Reply {
		// Codex adds notes of its own, such as that the catalog has changed.
		said := slices.DeleteFunc(slices.Clone(r.Messages), func(m proxytest.Message) bool {
			return strings.Contains(m.Text, "<model_catalog_change>") && m.Role != "tool"
		})
		last := said[len(said)-1]
		if last.Role == "tool" {
			return thinking("It ran.", saying(answer))
		}
		command := "echo ran-" + last.Text[strings.LastIndexAny(last.Text, " \n")+1:]
		if r.Tool("exec_command").Name != "" {
			return thinking("Run it.", shell(command))
		}
		return thinking("Run it.", running(fmt.Sprintf("tools.exec_command({cmd: %q, login: false})", command)))
	}
}

// running is a call of a tool from code.
func running(call string) proxytest.Reply {
	return proxytest.Reply{Calls: []proxytest.Call{{Name: "exec", Input: "text(await " + call + ")"}}}
}

// planUse waits for the share of the plan that Codex would show in /status, during a turn that it starts.
func (th thread) planUse(text string) (percent int) {
	th.t.Helper()
	th.call("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[{"type":"text","text":%q}]}`, th.id, text), new(struct{}))
	for {
		var message struct {
			Method string `json:"method"`
			Params struct {
				Limits struct {
					Primary struct {
						Used int `json:"usedPercent"`
					} `json:"primary"`
				} `json:"rateLimits"`
			} `json:"params"`
		}
		check(th.t, json.UnmarshalDecode(th.out, &message))
		switch message.Method {
		case "account/rateLimits/updated":
			percent = message.Params.Limits.Primary.Used
		case "turn/completed":
			return percent
		}
	}
}

func (th thread) repeatUntil(want, text string) {
	th.t.Helper()
	eventually(th.t, "an answer of "+want, func() bool {
		time.Sleep(time.Second)
		answer, _ := th.say(text)
		return answer == want
	})
}

func TestOneThreadGoesFromGatewayToPlanToFallbackAndBack(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	acme := h.addUpstream("acme", anthropicUpstream, &proxytest.Gateway{Script: echoing("acme")})
	spare := h.addUpstream("spare", nativeUpstream, &proxytest.Gateway{Script: echoing("spare")})
	plan := &plantest.Backend{Model: proxytest.Gateway{Script: echoing("plan")}, Region: "us"}
	c := h.logIn(currentCodex, plan)
	added := h.addPlan(plan)
	wantIn(t, "gateway add", added.stdout+added.stderr, "with 2 models", "untried on the live service")
	h.run("model", "set", liteSlug, "fallback", "spare/coder")
	h.run("set", "capture", "10m")
	proxy := h.serve()
	server := c.startAppServer()
	wantEqual(t, "picker", strings.Join(server.picker(), " "), "patchbay acme/coder spare/coder "+liteSlug+" "+plainSlug)
	th := server.openThread()
	th.expect("acme", "Say one")

	h.apply("use", "chatgpt")
	wantEqual(t, "use in /status", th.planUse("Say two"), plantest.UsedPercent)
	th.expect("plan", "Say three")
	sent := plan.Model.Last()
	wantIn(t, "history at the plan", results(sent), "ran-one", "ran-two", "ran-three")
	wantEqual(t, "the plan's own reasoning", strings.Count(thoughts(sent), "Run it."), 2)
	wantIn(t, "what Codex sent", sent.Header.Get("Originator")+sent.Header.Get("X-Codex-Turn-State")+sent.Field("client_metadata"), "patchbay-test", "turn-state-of-the-plan", th.id)

	plan.Revoke()
	th.expect("plan", "Say four")
	wantEqual(t, "tokens after one refresh", len(plan.Tokens()), 2)

	plan.Spend(3 * time.Second)
	th.expect("spare", "Say five")
	wantEqual(t, "use in /status while the fallback serves", th.planUse("Say six"), 100)
	wantIn(t, "history at the fallback", results(spare.Last()), "ran-one", "ran-four", "ran-six")
	wantIn(t, "status", h.run("status", "--json"), `"used_percent": 100`, `"resets_at"`)

	plan.Reset()
	th.repeatUntil("plan", "Say seven")
	wantIn(t, "history back at the plan", results(plan.Model.Last()), "ran-one", "ran-five", "ran-seven")
	h.apply("use", "acme")
	th.expect("acme", "Say eight")
	th.expect("acme", "Say nine")
	wantIn(t, "history back at the gateway", results(acme.Last()), "ran-three", "ran-six", "ran-nine")

	printed := added.stdout + added.stderr + proxy.output.String() + h.run("activity", "--json") + h.run("diagnostics") + h.run("export")
	for _, r := range slices.Concat(acme.Requests(), spare.Requests()) {
		printed += fmt.Sprint(r.Header) + string(r.Body)
		wantNotIn(t, "a request to another gateway", fmt.Sprint(r.Header)+string(r.Body), plantest.AccountID, "of-the-plan", "based on GPT")
	}
	wantNotIn(t, "the tools of another gateway", string(acme.Requests()[0].Body), "image_gen")
	wantNotIn(t, "what was printed or sent elsewhere", printed, plan.Tokens()...)
	wantNotIn(t, "Patchbay's files", readAll(t, h.data), plan.Tokens()...)
	wantIn(t, "Patchbay's files", readAll(t, h.data), "ran-seven") // which shows that capture was on
}

func wantNotIn(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%s holds %q", what, part)
		}
	}
}

func readAll(t *testing.T, folder string) string {
	t.Helper()
	var all strings.Builder
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // A temporary file may be gone by now.
			all.Write(content)
		}
		return err
	}))
	return all.String()
}

func TestAThreadThatBeganOnThePlanReturnsAfterTheReset(t *testing.T) {
	t.Parallel()
	for _, release := range []string{currentCodex, oldCodex} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			plan := &plantest.Backend{Model: proxytest.Gateway{Script: echoing("plan")}}
			c := h.logIn(release, plan)
			wantIn(t, "gateway add", h.addPlan(plan).stdout, "The active model is "+liteSlug)
			spare := h.addUpstream("spare", chatUpstream, &proxytest.Gateway{Script: echoing("spare")})
			h.run("model", "set", liteSlug, "fallback", "spare/coder")
			h.serve()
			th := c.startAppServer().openThread()
			th.expect("plan", "Say one")
			wantIn(t, "the plan's prompt", string(plan.Model.Last().Body), "based on GPT-7. These are the lite model's own instructions.")

			plan.Spend(2 * time.Second)
			th.expect("spare", "Say two")
			wantIn(t, "the fallback's request", results(spare.Last())+spare.Last().System, "ran-one", "ran-two", "lite model's own instructions")
			wantNotIn(t, "the fallback's request", string(spare.Last().Body), "based on GPT")
			plan.Reset()
			th.repeatUntil("plan", "Say three")

			// In Codex's own picker a switch also changes the tools.
			th.call("turn/start", fmt.Sprintf(`{"threadId":%q,"model":"spare/coder","input":[{"type":"text","text":"Say four"}]}`, th.id), new(struct{}))
			for th.next().Method != "turn/completed" {
			}
			wantIn(t, "after a switch", results(spare.Last()), "ran-one", "ran-four")
			wantNotIn(t, "after a switch", string(spare.Last().Body), "based on GPT")
			wantEqual(t, "the lite model's tool is still offered", slices.ContainsFunc(spare.Last().Tools, func(tool proxytest.Tool) bool { return tool.Name == "exec" }), false)
		})
	}
}

func TestSearchAndImagesRunOnThePlanOfAProject(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	plan := &plantest.Backend{Model: proxytest.Gateway{Script: proxytest.InOrder(
		running(`tools.web__run({search_query: [{q: "herons"}]})`), running(`tools.image_gen__imagegen({prompt: "a heron"})`), saying("Done."))}}
	c := h.logIn(currentCodex, plan)
	acme := h.addUpstream("acme", chatUpstream, &proxytest.Gateway{})
	h.addPlan(plan)
	h.run("project", "add", h.work, "--model", liteSlug, "--allow", "chatgpt", "--allow-search")
	h.serve()
	wantEqual(t, "answer", c.exec(unconfined, "-m", liteSlug, "Find and draw a heron").answer(), "Done.")
	wantIn(t, "results", results(plan.Model.Last()), "The plan found it.", "data:image/png")
	var calls string
	for _, call := range plan.ToolCalls() {
		calls += call.Path + " " + string(call.Body)
	}
	wantIn(t, "calls", calls, "/alpha/search", `"model":"`+plantest.LiteModel+`"`, "/images/generations", "a heron")
	wantEqual(t, "requests at the active gateway", len(acme.Requests()), 0)
}

func TestThePlanSaysWhyItHasNoLogin(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	plan := &plantest.Backend{}
	c, auth := h.logIn(currentCodex, plan), filepath.Join(h.codex, "auth.json")
	check(t, os.WriteFile(auth, []byte(`{"auth_mode":"apikey","OPENAI_API_KEY":"sk-made-up"}`), 0o600))
	wantIn(t, "an API key", h.addPlan(plan).stderr, "is an API key, not a ChatGPT plan")
	check(t, os.Remove(auth))
	wantIn(t, "logged out", h.try("", "gateway", "refresh").stderr, "codex login")
	h.run("use", liteSlug)
	h.serve()
	wantIn(t, "in Codex", c.attempt("Hello").failure, "no ChatGPT login", "codex login")
	wantNotIn(t, "status", h.try("", "status").stdout+h.try("", "doctor").stdout, "--key-stdin")

	// Codex has run the token command, so Patchbay knows where it is without the PATH.
	check(t, os.WriteFile(auth, []byte(plan.AuthFile()), 0o600))
	h.env = append(h.env, "PATH="+h.work)
	wantIn(t, "off the PATH", h.run("gateway", "test", "chatgpt"), "takes the login")
	wantEqual(t, "after a login", c.exec("Hello").answer(), "ok")
	check(t, os.Remove(filepath.Join(h.data, "codex-program.json")))
	wantIn(t, "no Codex", h.try("", "gateway", "refresh").stderr, "no `codex` program was found")
}
