package e2e

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The Codex releases under test, by their names in package.json.
const (
	currentCodex = "codex-current"
	oldCodex     = "codex-old"
)

//go:embed testdata/quiet-codex.toml
var quietConfig string

// codexProgram returns a release's own binary rather than its Node launcher, so
// that killing the process ends Codex.
func codexProgram(t *testing.T, release string) string {
	t.Helper()
	for _, modules := range []string{filepath.Join("node_modules", release, "node_modules"), "node_modules"} {
		if found, _ := filepath.Glob(filepath.Join(modules, "@openai/codex-*/vendor/*/bin/codex")); len(found) > 0 {
			program, err := filepath.Abs(found[0])
			check(t, err)
			return program
		}
	}
	missing(t, "Codex")
	return ""
}

// npm decides which release's binary is hoisted, so codexProgram could mix them up.
func TestCodexReleasesAreThePinnedOnes(t *testing.T) {
	pins, err := os.ReadFile("package.json")
	check(t, err)
	for _, release := range []string{currentCodex, oldCodex} {
		cmd := exec.Command(codexProgram(t, release), "--version")
		cmd.Env = []string{"CODEX_HOME=" + t.TempDir()}
		version := strings.TrimSpace(strings.TrimPrefix(finish(t, cmd).stdout, "codex-cli"))
		wantIn(t, "package.json", string(pins), `"`+release+`": "npm:@openai/codex@`+version+`"`)
	}
}

// codex is a release of Codex that Patchbay has configured.
type codex struct {
	*home
	binary string
}

// configureCodex has Patchbay configure a Codex whose config.toml already holds
// quietConfig and the given further tables.
func (h *home) configureCodex(release string, tables ...string) *codex {
	h.t.Helper()
	c := &codex{h, codexProgram(h.t, release)}
	h.env = append(h.env, "PATH="+filepath.Dir(c.binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	check(h.t, os.WriteFile(filepath.Join(h.codex, "config.toml"), []byte(quietConfig+strings.Join(tables, "\n")), 0o600))
	h.run("codex", "configure")
	return c
}

// turn is what `codex exec --json` reported.
type turn struct {
	outcome
	thread  string
	items   []turnItem // completed ones
	errors  []string   // shown along the way, reconnection notices included
	failure string     // why the turn failed
	usage   turnUsage
}

type turnItem struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Message string `json:"message"`
	Status  string `json:"status"`
	Query   string `json:"query"`
	Output  string `json:"aggregated_output"`
}

type turnUsage struct {
	Input  int `json:"input_tokens"`
	Cached int `json:"cached_input_tokens"`
	Output int `json:"output_tokens"`
}

// attempt runs `codex exec` with args, which end in a prompt or a subcommand.
func (c *codex) attempt(args ...string) turn {
	c.t.Helper()
	result := turn{outcome: finish(c.t, c.command(c.binary, append([]string{"exec", "--json", "--skip-git-repo-check"}, args...)...))}
	for line := range strings.Lines(result.stdout) {
		var event struct {
			Type    string    `json:"type"`
			Thread  string    `json:"thread_id"`
			Message string    `json:"message"`
			Item    turnItem  `json:"item"`
			Error   turnItem  `json:"error"`
			Usage   turnUsage `json:"usage"`
		}
		check(c.t, json.Unmarshal([]byte(line), &event, jsontext.AllowDuplicateNames(true)))
		switch event.Type {
		case "thread.started":
			result.thread = event.Thread
		case "item.completed":
			result.items = append(result.items, event.Item)
		case "error":
			result.errors = append(result.errors, event.Message)
		case "turn.failed":
			result.failure = event.Error.Message
		case "turn.completed":
			result.usage = event.Usage
		}
	}
	return result
}

// exec is an attempt that must succeed with no error shown.
func (c *codex) exec(args ...string) turn {
	c.t.Helper()
	result := c.attempt(args...)
	if result.failed || len(result.errors) > 0 {
		c.t.Fatalf("codex exec %q:\n%s%s", args, result.stdout, result.stderr)
	}
	return result
}

// last returns the latest item of a type.
func (r turn) last(kind string) (found turnItem) {
	for _, item := range r.items {
		if item.Type == kind {
			found = item
		}
	}
	return found
}

func (r turn) answer() string { return r.last("agent_message").Text }
