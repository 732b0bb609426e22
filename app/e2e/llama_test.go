package e2e

import (
	"flag"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

var withLlama = flag.Bool("llama", false, "run the tests that need llama-server")

// The model has a token for each byte, so Codex's prompt takes much of this.
const llamaWindow = 49152

// startLlama runs a real llama-server on a scripted model, and returns its URL.
func (h *home) startLlama() string {
	h.t.Helper()
	model := h.write("scripted.gguf", string(scriptedModel(map[int][]string{
		'\n':        {"<think>", "Write the file.", "</think>", "<tool_call>", "\n" + `{"name": "exec_command", "arguments": `, `{"cmd": "echo llama >> out.txt"}}` + "\n", "</tool_call>"},
		twoNewlines: {"The file ", "is written."},
	})))
	address := freeAddress(h.t)
	host, port, err := net.SplitHostPort(address)
	check(h.t, err)
	server := startProcess(h.t, h.command(need(h.t, "llama-server"), "--model", model, "--alias", "scripted", "--jinja", "--offline",
		"--host", host, "--port", port, "--ctx-size", strconv.Itoa(llamaWindow), "--parallel", "1", "--threads", "1"))
	eventually(h.t, "llama-server", func() bool {
		if !server.running() {
			h.t.Fatal("llama-server ended at start")
		}
		response, err := http.Get("http://" + address + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return "http://" + address + "/v1"
}

func TestLlamaServer(t *testing.T) {
	if !*withLlama {
		t.Skip("runs under scripts/test --llama")
	}
	for _, wire := range proxytest.Wires() {
		t.Run(string(wire), func(t *testing.T) {
			h := newHome(t)
			h.run("gateway", "add", "llama", "--preset", "llama-server", "--url", h.startLlama(), "--protocol", string(wire))
			h.serve()
			c := h.configureCodex(currentCodex)
			wantEqual(t, "discovered window", c.windows()["llama/scripted"], llamaWindow)

			done := c.exec(unconfined, "Write a file")
			wantEqual(t, "file", h.read("out.txt"), "llama\n")
			wantEqual(t, "answer", strings.TrimSpace(done.answer()), "The file is written.")
			wantEqual(t, "reasoning", done.last("reasoning").Text, "Write the file.")

			// Codex counts four bytes a token, so it believes that this fits.
			overflow := c.attempt(strings.Repeat("x", llamaWindow))
			wantIn(t, "failure", overflow.failure, "ran out of room in the model's context window")
			wantEqual(t, "errors shown", len(overflow.errors), 1)
		})
	}
}
