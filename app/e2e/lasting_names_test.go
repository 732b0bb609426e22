package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

// installBehindLink installs the program as package managers do: each version in
// a folder of its own, behind one link.
func (h *home) installBehindLink(built, version string) (link string) {
	h.t.Helper()
	target, link := filepath.Join(h.dir, version, "patchbay"), filepath.Join(h.dir, "patchbay-link")
	check(h.t, os.Mkdir(filepath.Dir(target), 0o700))
	check(h.t, os.Link(built, target))
	_ = os.Remove(link) // There is none before the first version.
	check(h.t, os.Symlink(target, link))
	return link
}

func TestCodexStartsPatchbayAfterAnUpgradeBehindALink(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	built := h.program
	h.addUpstream("acme", chatUpstream, &proxytest.Gateway{})
	h.program = h.installBehindLink(built, "1.0")
	c := h.configureCodex(currentCodex)

	// A start by the program's own path must not write that path over the link.
	h.program = filepath.Join(h.dir, "1.0", "patchbay")
	proxy := h.serve()
	wantIn(t, "status", h.run("status", "--json"), `"stale": false`)
	proxy.stop(t)

	check(t, os.RemoveAll(filepath.Join(h.dir, "1.0")))
	h.program = h.installBehindLink(built, "2.0")
	defer h.run("quit")
	wantEqual(t, "answer", c.exec("Hello").answer(), "ok")
}

func TestRestoreNamesAProjectThatPinsOurModel(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.addUpstream("acme", chatUpstream, &proxytest.Gateway{})
	h.configureCodex(currentCodex, fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", h.work))
	check(t, os.Mkdir(filepath.Join(h.work, ".codex"), 0o700))
	h.write(".codex/config.toml", "model = 'vendor/own'\n")
	wantEqual(t, "notes about the user's own model", h.try("", "codex", "restore").stderr, "")
	h.run("codex", "configure")
	pin := h.write(".codex/config.toml", "model = 'acme/coder'\n")
	wantIn(t, "notes", h.try("", "codex", "restore").stderr, pin, "acme/coder")
}

func TestOldSlugsWorkAfterARename(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	active := h.addUpstream("home", chatUpstream, &proxytest.Gateway{})
	work := h.addUpstream("work", chatUpstream, &proxytest.Gateway{Models: []proxytest.Model{{ID: "large", Window: 77_000}}})
	h.serve()
	c := h.configureCodex(currentCodex, fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", h.work))
	check(t, os.Mkdir(filepath.Join(h.work, ".codex"), 0o700))
	h.write(".codex/config.toml", "model = 'work/large'\n")
	open := c.startAppServer().openThread()
	open.expect("ok", "Before the rename")
	stored := c.exec("Stored before the rename").thread

	h.apply("gateway", "edit", "work", "--name", "office")

	open.expect("ok", "In the open thread")
	for _, args := range [][]string{{"resume", stored, "In the stored thread"}, {"By the project's pin"}, {"-m", "work/large", "By name"}} {
		wantEqual(t, "warning", c.exec(args...).last("error").Message, "")
	}
	wantEqual(t, "requests at the renamed gateway", len(work.Requests()), 6)
	wantEqual(t, "requests at the active one", len(active.Requests()), 0)
	wantEqual(t, "the old slug's window", c.windows()["work/large"], 77_000)
	wantEqual(t, "picker", strings.Join(c.startAppServer().picker(), " "), "patchbay home/coder office/large")
}
