package e2e

import (
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

var withGateways = flag.Bool("gateways", false, "run the tests that need Ollama and LiteLLM")

const (
	shellCommand = "echo shell > out.txt"
	addNotes     = "*** Begin Patch\n*** Add File: notes.txt\n+patched\n*** End Patch\n"
	usualEffort  = `model_reasoning_effort="medium"`
)

// wantTwoTurns runs a shell command and a patch in one turn, and then a second turn.
func (c *codex) wantTwoTurns(args ...string) {
	c.t.Helper()
	args = append(args, unconfined, "-c", usualEffort)
	first := c.exec(append(args, "Write two files")...)
	wantEqual(c.t, "the command's file", c.read("out.txt"), "shell\n")
	wantEqual(c.t, "the patch's file", c.read("notes.txt"), "patched\n")
	wantEqual(c.t, "first answer", strings.TrimSpace(first.answer()), "Both are written.")
	wantEqual(c.t, "second answer", strings.TrimSpace(c.exec(append(args, "resume", first.thread, "Thanks")...).answer()), "You are welcome.")
}

// startServer runs a program until the test ends, and waits until it listens.
func (h *home) startServer(address string, env []string, program string, args ...string) *process {
	h.t.Helper()
	cmd := h.command(need(h.t, program), args...)
	cmd.Env = append(env, h.env...)
	server := startProcess(h.t, cmd)
	// A server that is killed leaves its workers running.
	h.t.Cleanup(func() {
		if server.running() {
			server.stop(h.t)
		}
	})
	eventually(h.t, program, func() bool { return listening(address) || !server.running() })
	if !server.running() {
		h.t.Fatalf("%s ended at start", program)
	}
	return server
}

func (h *home) startOllama(address string, window int) *process {
	env := []string{"OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1", fmt.Sprint("OLLAMA_CONTEXT_LENGTH=", window)}
	return h.startServer(address, env, "ollama", "serve")
}

// createOllamaModels makes a model that thinks, and one that cannot.
func (h *home) createOllamaModels(address string) {
	h.t.Helper()
	calling := func(name, member, value string) string {
		return fmt.Sprintf("<tool_call>\n{\"name\": %q, \"arguments\": {%q: %q}}\n</tool_call>", name, member, value)
	}
	h.write("scripted.gguf", string(scriptedModel(map[int][]string{
		'#': {"<think>Run", " a command.</think>", calling("exec_command", "cmd", shellCommand)},
		'R': {"<think>Patch", " a file.</think>", calling("apply_patch", "input", addNotes)},
		'P': {"<think>Say", " so.</think>", "Both are written."},
		'S': {"You are welcome."},
		'?': {"My reasoning did not come back."},
		'!': {"I do not think."},
	})))
	thinker, err := os.ReadFile("testdata/ollama.Modelfile")
	check(h.t, err)
	const plain = "FROM ./scripted.gguf\nTEMPLATE \"{{ if .Tools }}tools{{ end }}{{ range .Messages }}{{ .Content }}{{ end }}!\"\n"
	for name, modelfile := range map[string]string{"thinker": string(thinker), "plain": plain} {
		cmd := h.command(need(h.t, "ollama"), "create", name, "--file", h.write("Modelfile", modelfile+"PARAMETER num_thread 1\n"))
		cmd.Env = append([]string{"OLLAMA_HOST=" + address}, h.env...)
		if out := finish(h.t, cmd); out.failed {
			h.t.Fatalf("ollama create %s: %s", name, out.stderr)
		}
	}
}

func TestRealOllama(t *testing.T) {
	if !*withGateways {
		t.Skip("runs under scripts/test --gateways")
	}
	h, address := newHome(t), freeAddress(t)
	small := h.startOllama(address, 4096)
	h.createOllamaModels(address)
	h.run("gateway", "add", "local", "--url", address)
	h.run("use", "local/thinker:latest")
	h.serve()
	c := h.configureCodex(currentCodex)
	wantIn(t, "model", h.run("model", "show"), "protocol is chat")

	// The first request loads the model, and only then does Ollama tell its window.
	c.attempt("--model", "local/plain:latest", "Hello")
	h.run("gateway", "refresh")
	eventually(t, "the small window to be known", func() bool { return c.windows()["local/plain:latest"] == 4096 })
	wantIn(t, "failure", c.attempt("--model", "local/plain:latest", "Hello").failure, "OLLAMA_CONTEXT_LENGTH")

	small.stop(t)
	h.startOllama(address, 65536)
	wantEqual(t, "answer once the window is raised", c.exec("--model", "local/plain:latest", "-c", usualEffort, "Hello").answer(), "I do not think.")
	c.wantTwoTurns()
}

// startLiteLLM serves Claude as "smart" and DeepSeek as "cheap", and returns its address.
func (h *home) startLiteLLM(claude, deepSeek *proxytest.Gateway) string {
	h.t.Helper()
	config := h.write("litellm.yaml", fmt.Sprintf(`
general_settings: {master_key: %s}
model_list:
  - {model_name: smart, litellm_params: {model: anthropic/claude-sonnet-4-5, api_base: %q, api_key: made-up}}
  - {model_name: cheap, litellm_params: {model: deepseek/deepseek-v4-pro, api_base: %q, api_key: made-up}}
`, gatewayKey, strings.TrimSuffix(claude.URL, "/v1"), deepSeek.URL))
	// LiteLLM imports these for its admin login, which is not used here and which conda-forge lacks.
	check(h.t, os.MkdirAll(filepath.Join(h.work, "fastapi_sso", "sso"), 0o700))
	h.write("fastapi_sso/sso/base.py", "class OpenID: pass\nclass DiscoveryDocument: pass\n")
	h.write("fastapi_sso/sso/microsoft.py", "class MicrosoftSSO: pass\n")

	address := freeAddress(h.t)
	host, port, err := net.SplitHostPort(address)
	check(h.t, err)
	// Without these variables LiteLLM fetches data files from the internet.
	env := []string{"PYTHONPATH=" + h.work}
	for _, file := range []string{"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES"} {
		env = append(env, "LITELLM_LOCAL_"+file+"=True")
	}
	h.startServer(address, env, "litellm", "--config", config, "--host", host, "--port", port, "--telemetry", "False")
	return address
}

// twoTurnScript plays the part that wantTwoTurns expects, any number of times.
func twoTurnScript(r *proxytest.Request) proxytest.Reply {
	switch {
	case r.Says("Thanks"):
		return saying("You are welcome.")
	case len(r.Results()) == 0:
		return thinking("Run it.", shell(shellCommand))
	case len(r.Results()) == 1:
		return thinking("Patch it.", proxytest.Reply{Calls: []proxytest.Call{{Name: "apply_patch", Input: addNotes}}})
	}
	return thinking("Say so.", saying("Both are written."))
}

func TestRealLiteLLM(t *testing.T) {
	if !*withGateways {
		t.Skip("runs under scripts/test --gateways")
	}
	claude := proxytest.Start(t, &proxytest.Gateway{Wires: []profile.Wire{profile.Anthropic}, Script: twoTurnScript})
	deepSeek := proxytest.Start(t, &proxytest.Gateway{Wires: []profile.Wire{profile.Chat}, Script: twoTurnScript})
	address := newHome(t).startLiteLLM(claude, deepSeek)
	for _, test := range []struct {
		name, model, wire string
		backend           *proxytest.Gateway
		flags             []string
	}{
		{"Claude", "smart", "anthropic", claude, nil},
		{"Claude over Chat", "smart", "chat", claude, []string{"--protocol", "chat"}},
		{"DeepSeek", "cheap", "chat", deepSeek, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := newHome(t)
			h.run(append([]string{"gateway", "add", "work", "--url", address, "--key-env", keyVariable}, test.flags...)...)
			h.run("gateway", "refresh")
			h.run("use", "work/"+test.model)
			h.serve()
			c := h.configureCodex(currentCodex)
			wantIn(t, "model", h.run("model", "show"), "protocol is "+test.wire)

			c.wantTwoTurns()
			sent := test.backend.Last()
			wantEqual(t, "reasoning that the backend got back", thoughts(sent), "Run it.Patch it.Say so.")
			wantEqual(t, "thinking", sent.Field("thinking.type"), "enabled")
			wantEqual(t, "refusals", fmt.Sprint(test.backend.Refusals()), "[]")
			if test.backend == claude {
				wantEqual(t, "has cache marks", sent.CacheMarks >= 3, true)
				wantEqual(t, "output limit", sent.MaxTokens, 64000)
				wantEqual(t, "window", c.windows()["work/smart"], 200_000)
			}
		})
	}
}
