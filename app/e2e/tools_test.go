package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

const (
	fixedGreeting = "Hello, \"wörld\" \\o/\n"
	fixTypo       = "*** Begin Patch\n*** Update File: greeting.txt\n@@\n-Hello, wrold!\n+" + fixedGreeting + "*** End Patch\n"
)

func TestShellAndPatch(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		onEveryWire(t, func(t *testing.T, up upstream) {
			usage := &proxytest.Usage{Input: 1000, Cached: 600, Output: 50}
			s := scene{upstream: up, release: release, script: proxytest.InOrder(
				proxytest.Reply{Usage: usage, Reasoning: "Look first.", Text: "Reading.", Calls: append(shell("cat greeting.txt").Calls, shell("echo second").Calls...)},
				proxytest.Reply{Usage: usage, Reasoning: "Now fix it.", Calls: []proxytest.Call{{Name: "apply_patch", Input: fixTypo}}},
				proxytest.Reply{Usage: usage, Text: "Fixed."},
			)}.start(t)
			s.write("greeting.txt", "Hello, wrold!\n")

			done := s.exec(unconfined, "Fix the typo")

			wantEqual(t, "file", s.read("greeting.txt"), fixedGreeting)
			wantEqual(t, "answer", done.answer(), "Fixed.")
			wantEqual(t, "usage", done.usage, turnUsage{Input: 3000, Cached: 1800, Output: 150})
			wantEqual(t, "warning", done.last("error").Message, "")
			wantEqual(t, "requests", len(s.gateway.Requests()), 3)
			last := s.gateway.Last()
			wantIn(t, "tool results", results(last), "Hello, wrold!", "second", "greeting.txt")
			wantEqual(t, "replayed reasoning", thoughts(last), "Look first.Now fix it.")
			wantIn(t, "patch syntax in the tools", last.Field("tools"), "*** Begin Patch")
			if last.System == "" {
				t.Error("the gateway got no system prompt")
			}
		})
	})
}

func mcpConfig(t *testing.T) string {
	self, err := os.Executable()
	check(t, err)
	return fmt.Sprintf("[mcp_servers.parts-inventory]\ncommand = %q\nrequired = true\nstartup_timeout_sec = 60\nenv = { %s = \"1\" }\n", self, mcpServerVariable)
}

func TestMCPToolWithOverlongName(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, config: mcpConfig(t), model: []string{"supports_search_tool", "false"}, script: proxytest.InOrder(
			proxytest.Calling(mcpDescription, `{"part":"bolt"}`), saying("Counted."),
		)}.start(t)

		wantEqual(t, "answer", s.exec(unconfined, "How many bolts?").answer(), "Counted.")
		last := s.gateway.Last()
		wantIn(t, "tool result", results(last), "42 of bolt")
		wantEqual(t, "name in the history", last.Calls()[0].Name, last.Tool(mcpDescription).Name)
	})
}

func TestToolSearchLoadsATool(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, config: mcpConfig(t), model: []string{"supports_search_tool", "true"}, script: proxytest.InOrder(
			proxytest.Calling("tool_search", `{"query":"stock of a part"}`),
			proxytest.Calling(mcpDescription, `{"part":"nut"}`),
			saying("Counted."),
		)}.start(t)

		wantEqual(t, "answer", s.exec(unconfined, "How many nuts?").answer(), "Counted.")
		wantEqual(t, "tool before the search", s.gateway.Requests()[0].Tool(mcpDescription).Name, "")
		wantIn(t, "tool result", results(s.gateway.Last()), "42 of nut")
	})
}

func TestCodeMode(t *testing.T) {
	const program = `notify("under way");
await tools.exec_command({cmd: "echo made > made.txt", login: false});
text("product " + 6 * 7);`
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, model: []string{"tool_mode", "code_mode_only", "use_responses_lite", "true"}, script: proxytest.InOrder(
			proxytest.Reply{Calls: []proxytest.Call{{Name: "exec", Input: program}}}, saying("Ran."),
		)}.start(t)

		wantEqual(t, "answer", s.exec(unconfined, "Run some code").answer(), "Ran.")
		wantEqual(t, "file", s.read("made.txt"), "made\n")
		// notify gives the call a second output; neither may be lost.
		if last := s.gateway.Last(); !last.Says("product 42") || !last.Says("under way") {
			t.Errorf("an output is missing from %+v", last.Messages[len(last.Messages)-2:])
		}
	})
}

func TestViewImage(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		both := append(proxytest.Calling("view_image", `{"path":"plot.png"}`).Calls, shell("echo beside").Calls...)
		s := scene{upstream: up, model: []string{"input_modalities", "text,image"}, script: proxytest.InOrder(
			proxytest.Reply{Calls: both}, saying("It is black."),
		)}.start(t)
		s.writePicture("plot.png")

		wantEqual(t, "answer", s.exec(unconfined, "--image", s.writePicture("attached.png"), "--", "Look at the plot").answer(), "It is black.")
		last := s.gateway.Last()
		wantEqual(t, "images", len(last.Images()), 2)
		wantIn(t, "tool results", results(last), "beside")
		if last.Says("base64,") {
			t.Error("an image was sent as text")
		}
	})
}

func TestOutputSchema(t *testing.T) {
	const schema = `{"type":"object","properties":{"verdict":{"type":"string"}},"required":["verdict"],"additionalProperties":false}`
	onEveryWire(t, func(t *testing.T, up upstream) {
		s := scene{upstream: up, script: proxytest.InOrder(shell("true"), saying(`{"verdict":"fine"}`))}.start(t)

		done := s.exec(unconfined, "--output-schema", s.write("schema.json", schema), "Judge this")

		wantEqual(t, "answer", done.answer(), `{"verdict":"fine"}`)
		wantEqual(t, "format", s.gateway.Last().Format, "json_schema")
		wantIn(t, "schema", string(s.gateway.Last().Schema), `"verdict"`)
	})
}

func TestWebSearch(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		if up == nativeUpstream {
			s := scene{upstream: up}.start(t)
			s.exec("What is new?")
			wantEqual(t, "the gateway's own search tool", s.gateway.Last().Tool("web_search").Type, "web_search")
			return
		}
		engine := proxytest.StartSearch(t, &proxytest.Search{Pages: []proxytest.Page{{Title: "Tides", URL: "https://example.com/tides", Snippet: "High tide is at noon."}}})
		h := newHome(t)
		g := h.addUpstream("acme", up, &proxytest.Gateway{Script: proxytest.InOrder(
			thinking("Search.", proxytest.Calling("web_search", `{"query":"high tide today"}`)),
			proxytest.Reply{Reasoning: "Both.", Calls: append(proxytest.Calling("web_search", `{"query":"low tide today"}`).Calls, shell("echo beside").Calls...)},
			saying("At noon."), saying("As I said."),
		)})
		h.run("set", "search.url", engine.URL)
		h.run("set", "search.provider", "searxng")
		h.serve()
		c := h.configureCodex(currentCodex)

		first := c.exec(unconfined, "When is high tide?")
		wantEqual(t, "search that Codex showed", first.last("web_search").Query, "low tide today")
		wantEqual(t, "answer", first.answer(), "At noon.")

		wantEqual(t, "later answer", c.exec("resume", first.thread, "Again?").answer(), "As I said.")
		wantEqual(t, "queries", strings.Join(engine.Queries(), "|"), "high tide today|low tide today")
		wantEqual(t, "search results in the later turn", strings.Count(results(g.Last()), "High tide is at noon."), 2)
		wantIn(t, "the command beside a search", results(g.Last()), "beside")
		wantEqual(t, "reasoning", thoughts(g.Last()), "Search.Both.")
	})
}
