package e2e

import (
	"fmt"
	"os"
	"path/filepath"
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
