package e2e

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// wrapped returns the home with its program run through a shell prefix.
func (h *home) wrapped(prefix string) *home {
	w := *h
	w.program = filepath.Join(h.dir, "wrapped")
	check(h.t, os.WriteFile(w.program, fmt.Appendf(nil, "#!/bin/sh\n%s '%s' \"$@\"\n", prefix, h.program), 0o700))
	return &w
}

func TestCommandsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	g := h.addGateway("acme", profile.Chat, &proxytest.Gateway{})
	h.serve()
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() { h.try("", "gateway", "add", fmt.Sprint("added", i), "--url", g.URL, "--key-env", keyVariable) })
		all.Go(func() { h.try("", "model", "add", fmt.Sprint("acme/added", i)) })
	}
	all.Wait()
	c := h.client()
	for i := range 6 {
		eventually(t, "both edits to be served", func() bool {
			models := c.call("GET", "/v1/models", "")
			return strings.Contains(models, fmt.Sprintf(`"added%d/coder"`, i)) && strings.Contains(models, fmt.Sprintf(`"acme/added%d"`, i))
		})
	}
}

func TestKilledProxyLeavesNothingInTheWay(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.addGateway("acme", profile.Chat, &proxytest.Gateway{})
	proxy, c := h.serve(), h.client()
	h.refused("", "already running", "serve")
	c.ask("patchbay")
	eventually(t, "the usage to be saved", func() bool { return strings.Contains(h.run("usage"), "acme/coder") })
	proxy.kill()
	wantIn(t, "status", h.run("status"), "not running", "1 request")

	proxy = h.serve()
	wantIn(t, "answer with the old token", c.ask("patchbay"), "response.completed")
	wantIn(t, "status", h.run("status"), "running on "+h.address, "2 requests")
	h.run("quit")
	eventually(t, "the proxy to quit", func() bool { return !proxy.running() })
	wantEqual(t, "exit status", proxy.cmd.ProcessState.ExitCode(), 0)
}

func TestTakenPortIsNamed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	other, err := net.Listen("tcp", h.address)
	check(t, err)
	defer other.Close()
	h.refused("", h.address+": the port is in use", "serve")
	h.refused("", "patchbay set listen", "--background")
}

func TestUnwritableHomeLosesNothingAndStillServes(t *testing.T) {
	linuxOnly(t)
	for cause, restrict := range map[string]func(*home) *home{
		// Like a full disk, a size limit lets files be created but not filled.
		"file too large": func(h *home) *home { return h.wrapped("ulimit -f 0; exec") },
		"permission denied": func(h *home) *home {
			setModes(h.t, h.data, 0o500)
			h.t.Cleanup(func() { setModes(h.t, h.data, 0o700) })
			if os.Geteuid() != 0 {
				return h
			}
			return h.wrapped("exec " + need(h.t, "setpriv") + " --bounding-set=-dac_override") // or root would ignore the modes
		},
	} {
		t.Run(cause, func(t *testing.T) {
			h := newHome(t)
			h.addGateway("acme", profile.Chat, &proxytest.Gateway{})
			h.serve().stop(t)
			c, before := h.client(), h.run("set")

			limited := restrict(h)
			limited.refused("", cause, "set", "stall_limit", "5m")
			proxy := limited.serve()
			wantIn(t, "answer", c.ask("patchbay"), "response.completed")
			wantIn(t, "status", h.run("status"), "running on", cause)
			proxy.stop(t)
			wantEqual(t, "settings", h.run("set"), before)
			wantIn(t, "models", h.run("model", "list", "--json"), `"listed": true`)
		})
	}
}

func setModes(t *testing.T, dir string, mode os.FileMode) {
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
}
