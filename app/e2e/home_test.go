package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// gatewayKey is in the environment of every command, as keyVariable.
const (
	gatewayKey  = "sk-scripted-0123456789abcdef"
	keyVariable = "SCRIPTED_GATEWAY_KEY"
)

// home is one user's scratch machine. Commands see nothing of the real home or
// session bus, and the proxy listens on a free port.
type home struct {
	t       *testing.T
	program string // the patchbay binary
	dir     string // HOME
	data    string // PATCHBAY_HOME
	codex   string // CODEX_HOME
	work    string // an empty project folder, where commands run
	address string // of the proxy
	env     []string
}

// newHome uses the cgo-free program.
func newHome(t *testing.T) *home { return homeWith(t, buildHeadless) }

// homeWith takes buildHeadless, or buildDesktop for the program with its tray
// and with Fyne's software driver.
func homeWith(t *testing.T, build func() (string, error)) *home {
	t.Helper()
	program, err := build()
	check(t, err)
	dir, err := os.MkdirTemp(scratch, "home-")
	check(t, err)
	h := &home{
		t: t, program: program, dir: dir, address: freeAddress(t),
		data: filepath.Join(dir, "patchbay"), codex: filepath.Join(dir, "codex"), work: filepath.Join(dir, "work"),
	}
	temp := filepath.Join(dir, "tmp") // Codex sets up no helper programs if its home is under TMPDIR
	for _, folder := range []string{h.codex, h.work, temp} {
		check(t, os.Mkdir(folder, 0o700))
	}
	h.env = []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "HOME=" + dir, "PATCHBAY_HOME=" + h.data, "CODEX_HOME=" + h.codex,
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "no-bus"), keyVariable + "=" + gatewayKey,
		"TMPDIR=" + temp,
	}
	h.run("set", "listen", h.address)
	return h
}

// command prepares any program to run in this home.
func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = h.env, h.work
	return cmd
}

// try runs patchbay with the given standard input.
func (h *home) try(stdin string, args ...string) outcome {
	h.t.Helper()
	cmd := h.command(h.program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return finish(h.t, cmd)
}

// run runs patchbay, which must succeed, and returns what it printed.
func (h *home) run(args ...string) string {
	h.t.Helper()
	out := h.try("", args...)
	if out.failed {
		h.t.Fatalf("patchbay %s failed:\n%s%s", strings.Join(args, " "), out.stdout, out.stderr)
	}
	return out.stdout
}

// launch starts patchbay, and waits until its proxy listens.
func (h *home) launch(args ...string) *process {
	h.t.Helper()
	p := startProcess(h.t, h.command(h.program, args...))
	eventually(h.t, "the proxy to listen", func() bool { return listening(h.address) || !p.running() })
	if !p.running() {
		h.t.Fatal("patchbay ended at start")
	}
	return p
}

func (h *home) serve() *process {
	h.t.Helper()
	return h.launch("serve")
}

// addGateway starts g and adds it under name. The test fails if g ever refuses a
// request, unless its dialect has rules, which exist to be run into.
func (h *home) addGateway(name string, wire profile.Wire, g *proxytest.Gateway, flags ...string) *proxytest.Gateway {
	h.t.Helper()
	g.Key = gatewayKey
	proxytest.Start(h.t, g)
	h.run(append([]string{"gateway", "add", name, "--url", g.URL, "--protocol", string(wire), "--key-env", keyVariable}, flags...)...)
	h.t.Cleanup(func() {
		if refusals := g.Refusals(); len(refusals) > 0 && g.Dialect.Rules == nil {
			h.t.Errorf("gateway %s refused: %q", name, refusals)
		}
	})
	return g
}

// write creates a file in the project folder and returns its path.
func (h *home) write(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.work, name)
	check(h.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// read returns a file in the project folder, or "" if there is none.
func (h *home) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(filepath.Join(h.work, name))
	if !os.IsNotExist(err) {
		check(h.t, err)
	}
	return string(content)
}
