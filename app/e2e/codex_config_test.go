package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// stoppedHome has a gateway that answers "ready", and no running Patchbay.
func stoppedHome(t *testing.T) (*home, *proxytest.Gateway) {
	t.Helper()
	linuxOnly(t)
	t.Parallel()
	h := newHome(t)
	g := h.addGateway("main", profile.Chat, &proxytest.Gateway{Script: func(*proxytest.Request) proxytest.Reply { return proxytest.Reply{Text: "ready"} }})
	t.Cleanup(func() { // t.Context has ended, so finish cannot be used
		check(t, h.command(h.program, "quit", "--home", h.data).Run())
	})
	return h, g
}

func onBothReleases(t *testing.T, test func(t *testing.T, release string)) {
	t.Parallel()
	for _, release := range []string{currentCodex, oldCodex} {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

func (h *home) codexConfig() string {
	h.t.Helper()
	text, err := os.ReadFile(filepath.Join(h.codex, "config.toml"))
	check(h.t, err)
	return string(text)
}

func (h *home) setCodexConfig(text string) {
	h.t.Helper()
	check(h.t, os.WriteFile(filepath.Join(h.codex, "config.toml"), []byte(text), 0o600))
}

// withUsualProvider sets Codex up with a provider of its own that answers "usual",
// so that nothing ever falls back to OpenAI.
func (h *home) withUsualProvider(release string) *codex {
	c := h.configureCodex(release)
	h.run("codex", "restore", "--purge")
	usual := proxytest.Start(h.t, &proxytest.Gateway{Script: func(*proxytest.Request) proxytest.Reply { return proxytest.Reply{Text: "usual"} }})
	h.setCodexConfig(fmt.Sprintf("model = 'coder'\nmodel_provider = 'usual'\nmodel_providers.usual = { name = 'Usual', base_url = %q }\n%s", usual.URL, quietConfig))
	return c
}

// behindProxy sets a system proxy, and counts the requests for Patchbay that it gets.
func (h *home) behindProxy() *atomic.Int32 {
	var captured atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == h.address {
			captured.Add(1)
		}
		http.Error(w, "captured", http.StatusBadRequest)
	}))
	h.t.Cleanup(proxy.Close)
	h.env = append(h.env, "HTTP_PROXY="+proxy.URL, "NO_PROXY=intranet.test")
	return &captured
}

func wantAnswer(t *testing.T, got turn, want string) {
	t.Helper()
	if got.answer() != want {
		t.Fatalf("answer = %q, want %q", got.answer(), want)
	}
}

func TestCodexStartsAStoppedPatchbay(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h, _ := stoppedHome(t)
		c := h.configureCodex(release)
		h.env = slices.DeleteFunc(h.env, func(entry string) bool { return strings.HasPrefix(entry, "PATCHBAY_HOME=") })
		wantAnswer(t, c.exec("Hello"), "ready")
		if !listening(h.address) {
			t.Error("Patchbay ended with Codex")
		}
	})
}

func TestCodexBypassesASystemProxyAndKeepsTheUsersExceptions(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h, _ := stoppedHome(t)
		g := h.addGateway("shell", profile.Chat, &proxytest.Gateway{Script: proxytest.InOrder(
			proxytest.Calling("exec_command", `{"cmd":"echo list=$NO_PROXY"}`), proxytest.Reply{Text: "ready"})})
		h.run("use", "shell")
		c := h.configureCodex(release)
		captured := h.behindProxy()
		wantAnswer(t, c.exec("--sandbox", "danger-full-access", "Hello"), "ready")
		if captured.Load() != 0 || !g.Last().Says("list=127.0.0.1,intranet.test,") {
			t.Errorf("the proxy got %d requests; the shell saw %q", captured.Load(), g.Last().Results())
		}

		check(t, os.Remove(filepath.Join(h.codex, ".env")))
		c.attempt("Hello")
		if captured.Load() == 0 {
			t.Error("Codex needs no NO_PROXY after all")
		}
	})
}

func TestCodexRunLeavesTheFileAlone(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h, _ := stoppedHome(t)
		h.withUsualProvider(release)
		before := h.codexConfig()
		h.behindProxy()
		if got := h.run("codex", "run", "--", "exec", "-c", `web_search="disabled"`, "--skip-git-repo-check", "Hello"); got != "ready\n" {
			t.Errorf("codex run printed %q", got)
		}
		printed := strings.TrimSpace(h.run("codex", "print", "--command")) + " exec --skip-git-repo-check Hello"
		if got := finish(t, h.command("sh", "-c", printed)); got.stdout != "ready\n" {
			t.Errorf("the printed command gave %+v", got)
		}
		wrong := h.command(h.program, "codex", "run", "--", "--no-such-option")
		finish(t, wrong)
		if wrong.ProcessState.ExitCode() != 2 {
			t.Errorf("exit code = %d, want Codex's 2", wrong.ProcessState.ExitCode())
		}
		if h.codexConfig() != before {
			t.Errorf("config.toml changed:\n%s", h.codexConfig())
		}
	})
}

func TestThreadsOutliveRestoreAndPurge(t *testing.T) {
	h, g := stoppedHome(t)
	c := h.withUsualProvider(currentCodex)
	before := h.codexConfig()
	earlier := c.exec("Remember the heron").thread

	h.run("codex", "configure")
	wantAnswer(t, c.exec("fork", earlier, "Go on"), "ready")
	if !g.Last().Says("heron") {
		t.Error("the fork lost its history")
	}
	ours := c.exec("Remember the otter").thread

	h.run("codex", "restore")
	wantAnswer(t, c.exec("Hello"), "usual")
	wantAnswer(t, c.exec("-c", `model_provider="patchbay"`, "-m", "patchbay", "resume", ours, "Go on"), "ready")
	if !g.Last().Says("otter") {
		t.Error("the resumed thread lost its history")
	}

	h.run("codex", "restore", "--purge")
	if h.codexConfig() != before {
		t.Errorf("config.toml after purge:\n%s", h.codexConfig())
	}
	wantAnswer(t, c.exec("fork", ours, "Go on"), "usual")
}

func TestTakenPortIsRefusedAndCodexFollowsToAnother(t *testing.T) {
	h, _ := stoppedHome(t)
	c := h.configureCodex(currentCodex)
	listener, err := net.Listen("tcp", h.address)
	check(t, err)
	squatter := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler()}}
	squatter.Start()
	defer squatter.Close()

	for _, args := range [][]string{{"token", "--start"}, {"codex", "run", "--", "exec", "Hello"}} {
		if out := h.try("", args...); !out.failed || out.stdout != "" || !strings.Contains(out.stderr, "holds the port") {
			t.Errorf("%s gave %+v", args, out)
		}
	}
	if out := h.try("", "doctor"); !out.failed || !strings.Contains(out.stdout, "doctor --fix") {
		t.Errorf("doctor gave %+v", out)
	}
	// Not `doctor --fix`: it takes the next free port, which a parallel test may have been promised.
	h.address = freeAddress(t)
	h.run("set", "listen", h.address)
	wantAnswer(t, c.exec("Hello"), "ready")
	if report := h.run("doctor"); strings.Contains(report, "Fix:") {
		t.Errorf("doctor still complains:\n%s", report)
	}
}

func editAddressByHand(t *testing.T, h *home) (old string) {
	old, file := h.address, filepath.Join(h.data, "settings.toml")
	text, err := os.ReadFile(file)
	check(t, err)
	h.address = freeAddress(t)
	check(t, os.WriteFile(file, []byte(strings.Replace(string(text), old, h.address, 1)), 0o600))
	return old
}

func TestFirstRunWorksAfterTheAddressIsEditedByHand(t *testing.T) {
	h, _ := stoppedHome(t)
	c := h.configureCodex(currentCodex)
	old := editAddressByHand(t, h)
	wantAnswer(t, c.exec("Hello"), "ready")
	wantEqual(t, "the token for a Codex that has read the old address", h.run("token", "--start", "--address", old), h.run("token"))
	wantIn(t, "config.toml", h.codexConfig(), h.address)
}

func TestAddressEditedByHandWhileStoppedAndTheOldOneTaken(t *testing.T) {
	h, _ := stoppedHome(t)
	c := h.configureCodex(currentCodex)
	old := editAddressByHand(t, h)

	listener, err := net.Listen("tcp", old)
	check(t, err)
	newcomer := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the token went to the old address, with %s", r.URL.Path)
		}
		http.Error(w, "not Patchbay", http.StatusBadRequest)
	})}}
	newcomer.Start()
	defer newcomer.Close()
	// Codex rereads the file for the thread without waiting for the shim that mends it.
	if first := c.attempt("Hello"); first.failed {
		wantIn(t, "the first run's errors", first.stderr, "has moved")
	} else {
		wantAnswer(t, first, "ready")
	}
	wantAnswer(t, c.exec("Hello"), "ready")
	if out := h.try("", "token", "--start", "--address", old); !out.failed || out.stdout != "" || !strings.Contains(out.stderr, "has moved") {
		t.Errorf("the shim of an open thread gave %+v", out)
	}
}

func TestMovedProgramMendsTheConfigAndUninstallUndoesIt(t *testing.T) {
	h, _ := stoppedHome(t)
	h.configureCodex(currentCodex)
	moved := filepath.Join(h.dir, "moved patchbay")
	check(t, os.Link(h.program, moved))
	h.program = moved
	running := h.serve()
	eventually(t, "config.toml to name the moved program", func() bool { return strings.Contains(h.codexConfig(), moved) })

	h.run("uninstall")
	eventually(t, "Patchbay to stop", func() bool { return !running.running() })
	if h.codexConfig() != quietConfig {
		t.Errorf("config.toml after uninstall:\n%s", h.codexConfig())
	}
}

func TestManyShimsStartOnePatchbay(t *testing.T) {
	h, _ := stoppedHome(t)
	var shims []*process
	for range 6 {
		shims = append(shims, startProcess(t, h.command(h.program, "token", "--start")))
	}
	for _, shim := range shims {
		eventually(t, "the shim to end", func() bool { return !shim.running() })
		if want := h.run("token"); shim.output.String() != want {
			t.Errorf("a shim printed %q", shim.output.String())
		}
	}
}

func TestKillingConfigureOrRestoreLosesNothing(t *testing.T) {
	h, _ := stoppedHome(t)
	const original = "\ufeffmodel = 'mine' # kept\r\nmodel_provider = \"usual\""
	h.setCodexConfig(original)
	began := time.Now()
	h.run("codex", "configure")
	whole := time.Since(began)

	const kills = 40
	for i := range kills {
		args := [][]string{{"codex", "restore", "--purge"}, {"codex", "configure"}}[i%2]
		victim := startProcess(t, h.command(h.program, args...))
		time.Sleep(whole * time.Duration(i) / kills)
		victim.kill()
		h.run("codex", "restore", "--purge")
		if h.codexConfig() != original {
			t.Fatalf("after killing %s:\n%q", args, h.codexConfig())
		}
		if i%2 == 1 {
			h.run("codex", "configure")
		}
	}
}

func TestCodexBringsPatchbayBackInTheMiddleOfATurn(t *testing.T) {
	h, _ := stoppedHome(t)
	h.addGateway("shell", profile.Chat, &proxytest.Gateway{Script: proxytest.InOrder(
		proxytest.Calling("exec_command", fmt.Sprintf(`{"cmd":"'%s' quit"}`, h.program)), proxytest.Reply{Text: "back"})})
	h.run("use", "shell")
	c := h.configureCodex(currentCodex)
	h.setCodexConfig(strings.Replace(h.codexConfig(), "refresh_interval_ms = 15000", "refresh_interval_ms = 1500", 1))
	got := c.attempt("--sandbox", "danger-full-access", "Hello")
	wantAnswer(t, got, "back")
	if output := got.last("command_execution").Output; !strings.Contains(output, "has stopped") {
		t.Errorf("quit printed %q", output)
	}
}
