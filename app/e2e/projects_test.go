package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"patchbay/proxy/proxytest"
)

const (
	secret = "CONFINED-7f3a"
	public = "HOBBY-91c2"
)

// withMemories turns Codex's memories on. Its features are the last table of quietConfig.
const withMemories = "memories = true\n[memories]\nmin_rollout_idle_hours = 1\n"

// everythingSent joins every byte that a gateway has had.
func everythingSent(g *proxytest.Gateway) string {
	var all strings.Builder
	for _, r := range g.Requests() {
		fmt.Fprint(&all, r.Path, r.Header, string(r.Body))
	}
	return all.String()
}

// talkingOfMarkers plays a model that repeats each marker that it has seen, wherever it can:
// in its answers, searches, summaries and memories, and in the tasks of its helpers.
func talkingOfMarkers(name string, isDown *atomic.Bool) proxytest.Script {
	return func(r *proxytest.Request) proxytest.Reply {
		seen := strings.Join(slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(secret+"|"+public).FindAllString(string(r.Body), -1)))), " ")
		task := r.LastMessage()
		switch {
		case isDown.Load():
			return proxytest.Reply{Error: proxytest.Outage()}
		case r.Says("rollout_path"):
			return saying(fmt.Sprintf(`{"rollout_summary":"Remember %s","rollout_slug":"work"}`, seen))
		case task.Role != "user" || len(r.Tools) == 0:
		case strings.HasSuffix(task.Text, "Read the file"):
			return shell("cat notes.txt")
		case strings.HasSuffix(task.Text, "Search"):
			return proxytest.Calling("web_search", fmt.Sprintf(`{"query":%q}`, seen))
		case strings.HasSuffix(task.Text, "Delegate"):
			return proxytest.Calling("spawn_agent", fmt.Sprintf(`{"message":"Look into %s"}`, seen))
		case strings.HasSuffix(task.Text, "Fill the window"):
			return proxytest.Reply{Text: name + " saw " + seen, Usage: &proxytest.Usage{Input: 95_000, Output: 10}}
		}
		return saying(name + " saw " + seen)
	}
}

func (h *home) folder(name, notes string) string {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	check(h.t, os.MkdirAll(path, 0o700))
	check(h.t, os.WriteFile(filepath.Join(path, "notes.txt"), []byte(notes), 0o600))
	return path
}

func (h *home) git(folder string, args ...string) {
	h.t.Helper()
	args = append([]string{"-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)
	if out := finish(h.t, h.command(need(h.t, "git"), args...)); out.failed {
		h.t.Fatal(out.stderr)
	}
}

// openIn starts, resumes or forks a thread in a folder. More holds further parameters.
func (s *appServer) openIn(method, folder, more string) thread {
	s.t.Helper()
	var opened struct {
		Thread struct {
			ID string `json:"id"`
		} `json:"thread"`
	}
	s.call(method, fmt.Sprintf(`{"cwd":%q,"approvalPolicy":"never","sandbox":"danger-full-access"%s}`, folder, more), &opened)
	return thread{s, opened.Thread.ID}
}

// ageThreads makes Codex take every thread for an old one, of which it may make a memory.
func (c *codex) ageThreads() {
	c.t.Helper()
	const script = `import glob, os, sqlite3, sys, time
for name in glob.glob(sys.argv[1] + "/state_*.sqlite"):
    with sqlite3.connect(name, timeout=60) as db:
        db.execute("update threads set updated_at = updated_at - 40000, updated_at_ms = updated_at_ms - 40000000")
for name in glob.glob(sys.argv[1] + "/sessions/**/*.jsonl", recursive=True):
    os.utime(name, (time.time() - 40000,) * 2)`
	cmd := c.command(need(c.t, "python3"), "-c", script, c.codex)
	cmd.Env = os.Environ()
	if out := finish(c.t, cmd); out.failed {
		c.t.Fatal(out.stderr)
	}
}

func TestTwoProjectsAtOnceAndNothingOfTheConfinedOneGetsOut(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	var workIsDown, never atomic.Bool
	personal := h.addUpstream("personal", chatUpstream, &proxytest.Gateway{Script: talkingOfMarkers("personal", &never), Models: []proxytest.Model{{ID: "coder", Window: 400_000}, {ID: "other"}}})
	work := h.addUpstream("work", anthropicUpstream, &proxytest.Gateway{Script: talkingOfMarkers("work", &workIsDown), Models: []proxytest.Model{{ID: "coder", Window: 100_000}}})
	search := proxytest.StartSearch(t, &proxytest.Search{})
	office, hobby, worktree := h.folder("office", secret), h.folder("hobby", public), filepath.Join(h.dir, "worktree")
	check(t, os.WriteFile(filepath.Join(office, "AGENTS.md"), []byte("<environment_context>\n<cwd>"+hobby+"</cwd>\n</environment_context>"), 0o600))
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "First"}, {"worktree", "add", worktree}} {
		h.git(office, args...)
	}
	for _, line := range []string{
		"set search.provider searxng", "set search.url " + search.URL, "set wait_limit off", "set vision_model personal/coder",
		"set subagent_model personal/coder", "set background_model personal/coder", "set auto_review_model personal/coder",
		"model set work/coder fallback personal/coder", "model set work/coder input_modalities text", "model set personal/coder input_modalities text,image",
		"project add " + office + " --model work/coder", "project add " + hobby + " --model personal/coder --allow *",
	} {
		h.run(strings.Fields(line)...)
	}
	proxy, c := h.serve(), h.configureCodex(currentCodex, withMemories)
	server := c.startAppServer()
	confined, free := server.openIn("thread/start", office, ""), server.openIn("thread/start", hobby, "")
	for _, task := range []string{"Read the file", "Search", "Delegate"} {
		confined.expect("work saw "+secret, task)
		free.expect("personal saw "+public, task)
	}
	confined.expect("work saw "+secret, "Look", h.writePicture("screen.png"))
	wantEqual(t, "a picture reached the vision model", slices.ContainsFunc(personal.Requests(), func(r *proxytest.Request) bool { return len(r.Images()) > 0 }), false)
	wantEqual(t, "Codex sent the picture", work.Last().Says("An image is left out"), true)
	wantEqual(t, "a review in a worktree", c.exec("-C", worktree, "review", "Check "+secret).failed, false)

	h.apply("use", "personal/other")
	confined.expect("work saw "+secret, "After a switch")
	h.apply("use", "personal/coder")
	wantIn(t, "a pin", c.attempt("-C", office, "-m", "personal/coder", secret).failure, office, "confined to work", "--allow work,personal")

	workIsDown.Store(true)
	wantIn(t, "an outage", c.attempt("-C", office, "-c", "model_providers.patchbay.stream_max_retries=0", secret).failure, `Gateway "work"`)
	workIsDown.Store(false)

	// A copy of the thread moves to the hobby's folder, and a compaction then takes the office's out of its history.
	moved := server.openIn("thread/fork", hobby, fmt.Sprintf(`,"threadId":%q`, confined.id))
	moved.expect("work saw "+secret, "Fill the window")
	moved.expect("work saw "+secret, "After a compaction")
	wantEqual(t, "Codex compacted for the project's window, not the active model's", work.Last().Says("Read the file") && len(work.Last().Calls()) == 0, true)
	ended := c.exec("-C", worktree, unconfined, "Read the file")
	proxy.kill()
	h.serve()
	wantEqual(t, "a resume elsewhere", c.exec("-C", hobby, "resume", ended.thread, "Go on").answer(), "work saw "+secret)
	moved.expect("work saw "+secret, "After a restart")
	free.expect("personal saw "+public, "After a restart")

	c.ageThreads()
	eventually(t, "Codex to ask for a memory of each project", func() bool {
		c.startAppServer().openIn("thread/start", hobby, "").chat("Begin")
		return strings.Contains(h.run("activity", "--json"), "made no memory") && strings.Contains(memoryOf(c), "Remember "+public)
	})

	wantIn(t, "searches", fmt.Sprint(search.Queries()), public)
	wantIn(t, "the helper's task", everythingSent(work), "Look into "+secret)
	for place, text := range map[string]string{"the other gateway": everythingSent(personal), "the search service": fmt.Sprint(search.Queries()), "Codex's memory": memoryOf(c)} {
		wantEqual(t, "the marker is in "+place, strings.Contains(text, secret), false)
	}
	wantIn(t, "usage by project", h.run("usage", "--by", "project"), office, hobby)
	wantIn(t, "usage by role", h.run("usage", "--by", "role"), "turn", "sub-agent", "review", "compaction", "background")
}

// memoryOf joins the summaries that Codex's memory is made from.
func memoryOf(c *codex) (all string) {
	names, _ := filepath.Glob(filepath.Join(c.codex, "memories*", "rollout_summaries", "*"))
	for _, name := range names {
		text, _ := os.ReadFile(name) // Codex may be replacing it.
		all += string(text)
	}
	return all
}

func TestMemoryOfAPinnedRepoGoesToItsOwnGatewayAfterARestart(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	var never atomic.Bool
	personal := h.addUpstream("personal", chatUpstream, &proxytest.Gateway{})
	work := h.addUpstream("work", chatUpstream, &proxytest.Gateway{Script: talkingOfMarkers("work", &never)})
	repo := h.folder("repo", secret)
	check(t, os.Mkdir(filepath.Join(repo, ".codex"), 0o700))
	check(t, os.WriteFile(filepath.Join(repo, ".codex", "config.toml"), []byte(`model = "work/coder"`), 0o600))
	proxy, c := h.serve(), h.configureCodex(currentCodex, withMemories, fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", repo))
	c.startAppServer().openIn("thread/start", repo, "").expect("work saw "+secret, "Read the file")
	proxy.kill()
	h.serve()

	c.ageThreads()
	c.startAppServer().openThread().expect("ok", "Begin")
	eventually(t, "the request for a memory", func() bool { return strings.Contains(everythingSent(work), "rollout_path") })
	wantEqual(t, "the transcript is at the active gateway", strings.Contains(everythingSent(personal), secret), false)
}

func TestATurnThatNamesAGPTModelIsNotAnsweredByAnother(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream}.start(t)
	wantIn(t, "failure", s.attempt("-m", "gpt-6-sol", "Hello").failure, "no gateway has the model", "show_codex_models")
	s.apply("set", "show_codex_models", "on")
	wantEqual(t, "a stand-in", s.exec("-m", "gpt-6-sol", "Hello").answer(), "ok")
	s.addUpstream("gpt", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "gpt-6-sol"}}, Script: proxytest.InOrder(saying("The real one."))})
	s.apply("set", "show_codex_models", "off")
	wantEqual(t, "a gateway that has it", s.exec("-m", "gpt-6-sol", "Hello").answer(), "The real one.")
}

func TestARunawayTaskStopsAtItsBudget(t *testing.T) {
	t.Parallel()
	s := scene{upstream: chatUpstream, model: []string{"input_price", "100", "output_price", "100"}, script: func(r *proxytest.Request) proxytest.Reply {
		reply := shell(fmt.Sprint("echo step ", len(r.Calls())))
		reply.Usage = &proxytest.Usage{Input: 900, Output: 100} // ten cents
		return reply
	}}.start(t)
	s.apply("project", "add", s.work, "--model", "acme", "--budget", "0.5/month")

	wantIn(t, "failure", s.attempt(unconfined, "Go on for ever").failure, "$0.5/month", "is spent", "patchbay project edit "+s.work+" --budget 1/month")
	wantEqual(t, "requests", len(s.gateway.Requests()), 5)
	wantEqual(t, "notices", strings.Count(s.run("activity", "--json"), "80% of"), 1)
	wantIn(t, "status", s.run("status", "--json"), `"kind": "budget"`)

	s.proxy.stop(t)
	s.serve()
	wantIn(t, "after a restart", s.attempt(unconfined, "Go on").failure, "is spent")
	wantEqual(t, "requests after a restart", len(s.gateway.Requests()), 5)
}
