package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/proxytest"
)

// withOldProvider returns a Codex that has never met Patchbay, and uses g with a GPT model.
func (h *home) withOldProvider(release string, g *proxytest.Gateway) *codex {
	h.t.Helper()
	g.Key = gatewayKey
	proxytest.Start(h.t, g)
	c := &codex{h, codexProgram(h.t, release)}
	h.env = append(h.env, "PATH="+filepath.Dir(c.binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	config := "model = \"gpt-5.5\"\nmodel_provider = \"old\"\n" + quietConfig + fmt.Sprintf(`
[model_providers.old]
name = "Old"
base_url = %q
env_key = %q
http_headers = { X-Team = "blue" }
query_params = { api-version = "1" }
`, g.URL, keyVariable)
	check(h.t, os.WriteFile(filepath.Join(h.codex, "config.toml"), []byte(config), 0o600))
	return c
}

type listedThread struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Copy  string `json:"copy"`
}

func (h *home) otherThreads() (threads []listedThread) {
	h.t.Helper()
	check(h.t, json.Unmarshal([]byte(h.run("codex", "threads", "--json")), &threads))
	return threads
}

// rollouts returns the content of each file in which Codex keeps a thread.
func (h *home) rollouts() map[string]string {
	h.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(h.codex, "sessions/*/*/*/*.jsonl"))
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(h.t, err)
		files[path] = string(content)
	}
	return files
}

func TestOldProviderAndOldThreadMoveIn(t *testing.T) {
	t.Parallel()
	for _, release := range []string{currentCodex, oldCodex} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			g := &proxytest.Gateway{Script: proxytest.InOrder(thinking("Look first.", shell("echo pomegranate")), saying("Noted."))}
			c := h.withOldProvider(release, g)
			old := c.exec(unconfined, "Remember the fruit").thread
			c.startAppServer().call("thread/name/set", fmt.Sprintf(`{"threadId":%q,"name":"水果 notes"}`, old), new(struct{}))
			wantIn(t, "bringing too early", h.try("", "codex", "threads", "--bring").stderr, "patchbay codex configure")

			h.run("codex", "configure")
			wantIn(t, "import", h.run("import"), g.URL+"?api-version=1", "The active model is old/gpt-5.5.")
			h.serve()
			originals := h.rollouts()
			wantIn(t, "the first run", h.run("codex", "threads", "--bring"), "Brought 1 of 1 thread")
			wantIn(t, "the second run", h.run("codex", "threads", "--bring"), "No thread is left")
			after := h.rollouts()
			wantEqual(t, "threads", len(after), 2)
			maps.DeleteFunc(after, func(path, _ string) bool { return originals[path] == "" })
			wantEqual(t, "the original is untouched", maps.Equal(after, originals), true)

			fork := h.otherThreads()[0].Copy
			var read struct {
				Thread struct {
					Name string `json:"name"`
				} `json:"thread"`
			}
			c.startAppServer().call("thread/read", fmt.Sprintf(`{"threadId":%q}`, fork), &read)
			wantEqual(t, "the copy's title", read.Thread.Name, "水果 notes")
			wantEqual(t, "answer", c.exec("resume", fork, "Which fruit?").answer(), "Noted.")
			wantIn(t, "the request", g.Last().Header.Get("User-Agent")+g.Last().Header.Get("X-Team")+results(g.Last()), "Patchbay", "blue", "pomegranate")
			wantEqual(t, "refusals", len(g.Refusals()), 0)
		})
	}
}

// By default there are just enough threads for Codex to be started twice.
func TestManyThreadsAreBroughtOnce(t *testing.T) {
	t.Parallel()
	count, err := strconv.Atoi(os.Getenv("PATCHBAY_TEST_THREADS"))
	if err != nil {
		count = 42
	}
	h := newHome(t)
	c := h.withOldProvider(currentCodex, &proxytest.Gateway{})
	first := c.exec("Hello").thread
	for path, content := range h.rollouts() {
		for i := 1; i < count; i++ {
			id := fmt.Sprintf("%s%012d", first[:24], i)
			check(t, os.WriteFile(strings.Replace(path, first, id, 1), []byte(strings.ReplaceAll(content, first, id)), 0o600))
		}
	}
	config, err := os.ReadFile(filepath.Join(h.codex, "config.toml"))
	check(t, err)
	server := fmt.Sprintf("[mcp_servers.marker]\ncommand = \"touch\"\nargs = [%q]\nrequired = true\n", filepath.Join(h.work, "started"))
	check(t, os.WriteFile(filepath.Join(h.codex, "config.toml"), append(config, server...), 0o600))
	h.run("import")
	h.run("codex", "configure")
	h.serve()

	start := time.Now()
	output, err := h.command(h.program, "codex", "threads", "--bring").CombinedOutput()
	check(t, err)
	t.Logf("%d threads took %s", count, time.Since(start))
	wantIn(t, "output", string(output), fmt.Sprintf("Bringing threads: 25 of %d", count), fmt.Sprintf("Brought %d of %[1]d threads", count))
	wantIn(t, "the second run", h.run("codex", "threads", "--bring"), "No thread is left")
	wantEqual(t, "threads", len(h.rollouts()), 2*count)
	if _, err := os.Stat(filepath.Join(h.work, "started")); err == nil {
		t.Error("forking started the user's MCP server")
	}
}
