//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// task is a scratch project, in which the real Codex reads files until its thread is about 500 KB.
type task struct {
	codex, folder string
	quietConfig   string
	gateway       *distantGateway
}

// timing is what one run of the task took.
type timing struct {
	took             time.Duration
	uploaded, thread int64
}

// runNetwork times the task over a slow link: direct, through a Patchbay that has just started, and through it again.
func runNetwork(o options) error {
	t, err := newTask(!o.http1)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(t.folder) }()
	names := []string{"Direct", "Patchbay, first task", "Patchbay, next task"}
	for _, rival := range o.rivals {
		names = append(names, rival.name)
	}
	if o.startRivals != "" {
		if err := exec.Command(o.startRivals, t.gateway.url, filepath.Join(t.folder, "ca.pem")).Run(); err != nil {
			return fmt.Errorf("cannot start the rivals: %w", err)
		}
	}
	timings := make([][]timing, len(names))
	for range o.rounds {
		round, err := t.round(o)
		if err != nil {
			return err
		}
		for i, one := range round {
			timings[i] = append(timings[i], one)
		}
	}
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("Real Codex, %d steps, TLS at %s and 8 Mbit/s up; %d rounds, load average %.4s\n\n", taskSteps, roundTrip, o.rounds, load)
	fmt.Println("| Route | Seconds (range) | × direct's speed | Uploaded KB | Last request KB |\n|---|---|---|---|---|")
	for i, all := range timings {
		slices.SortFunc(all, func(a, b timing) int { return int(a.took - b.took) })
		middle, direct := all[len(all)/2], timings[0][len(all)/2]
		fmt.Printf("| %s | %.2f (%.2f–%.2f) | %.2f | %d | %d |\n", names[i], middle.took.Seconds(), all[0].took.Seconds(), all[len(all)-1].took.Seconds(),
			direct.took.Seconds()/middle.took.Seconds(), middle.uploaded/1000, middle.thread/1000)
	}
	return nil
}

func newTask(http2 bool) (*task, error) {
	const binary = "node_modules/@openai/codex-*/vendor/*/bin/codex"
	own, _ := filepath.Glob("app/e2e/node_modules/codex-current/" + binary)
	hoisted, _ := filepath.Glob("app/e2e/" + binary)
	if len(own)+len(hoisted) == 0 {
		return nil, errors.New("app/e2e has no Codex; run this through scripts/bench")
	}
	codex, codexErr := filepath.Abs(slices.Concat(own, hoisted)[0])
	quiet, quietErr := os.ReadFile("app/e2e/testdata/quiet-codex.toml")
	code, codeErr := goSource()
	gateway, gatewayErr := startDistantGateway(http2)
	folder, folderErr := os.MkdirTemp("", "patchbay-bench")
	err := errors.Join(codexErr, quietErr, codeErr, gatewayErr, folderErr)
	if err != nil {
		return nil, err
	}
	for file := range taskSteps * filesPerStep {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(file, ".go")), []byte(code.next(fileSize)), 0o600))
	}
	err = errors.Join(err, os.WriteFile(filepath.Join(folder, "ca.pem"), []byte(gateway.authority), 0o600), os.Mkdir(filepath.Join(folder, "tmp"), 0o700))
	return &task{codex, folder, string(quiet), gateway}, err
}

func (t *task) round(o options) (timings []timing, err error) {
	wire, _, _ := strings.Cut(o.wires, ",")
	patchbay, err := startPatchbay(o.binary, []string{"--url", t.gateway.url, "--protocol", wire, "--ca-cert", filepath.Join(t.folder, "ca.pem")})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, patchbay.stop()) }()
	direct, err := t.codexHome(t.gateway.url, "coder")
	if err != nil {
		return nil, err
	}
	// Patchbay's first task comes after the direct one, so that it has been idle for a while.
	homes := []string{direct, patchbay.home, patchbay.home}
	for _, rival := range o.rivals {
		home, err := t.codexHome(rival.url, rival.model)
		if err != nil {
			return nil, err
		}
		homes = append(homes, home)
	}
	configure := exec.Command(o.binary, "codex", "configure")
	configure.Env = t.environment(patchbay.home)
	err = errors.Join(os.WriteFile(filepath.Join(patchbay.home, "config.toml"), []byte(t.quietConfig), 0o600), configure.Run())
	if err != nil {
		return nil, err
	}
	for _, home := range homes {
		one, err := t.run(home)
		if err != nil {
			return nil, err
		}
		timings = append(timings, one)
	}
	return timings, nil
}

// codexHome returns a scratch home for a Codex that asks for a model at a URL.
func (t *task) codexHome(url, model string) (string, error) {
	home, err := os.MkdirTemp(t.folder, "codex")
	if err != nil {
		return "", err
	}
	config := fmt.Sprintf("model = %q\nmodel_provider = \"other\"\n%s[model_providers.other]\nname = \"other\"\nbase_url = %q\nenv_key = \"BENCH_KEY\"\n", model, t.quietConfig, url)
	return home, os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600)
}

func (t *task) environment(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.folder, "TMPDIR=" + filepath.Join(t.folder, "tmp"), "CODEX_HOME=" + home, "PATCHBAY_HOME=" + home,
		"BENCH_KEY=scripted-key", "SSL_CERT_FILE=" + filepath.Join(t.folder, "ca.pem"),
	}
}

func (t *task) run(home string) (timing, error) {
	// The script only reads the scratch project, and Codex's sandbox cannot start in many containers.
	codex := exec.Command(t.codex, "exec", "--json", "--skip-git-repo-check", "--sandbox=danger-full-access", "Read the files")
	codex.Env, codex.Dir, codex.SysProcAttr = t.environment(home), t.folder, diesWithParent()
	t.gateway.link.uploaded.Store(0)
	t.gateway.lastSize.Store(0)
	start := time.Now()
	output, err := codex.CombinedOutput()
	if err != nil || t.gateway.lastSize.Load() == 0 {
		return timing{}, errors.Join(fmt.Errorf("the task did not finish: %s", output[max(0, len(output)-1000):]), err)
	}
	return timing{time.Since(start), t.gateway.link.uploaded.Load(), t.gateway.lastSize.Load()}, nil
}
