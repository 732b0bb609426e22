package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// pickerOf returns the models that `codex debug models` shows as listed.
func pickerOf(t *testing.T, printed outcome) (slugs []string) {
	t.Helper()
	var seen struct {
		Models []struct {
			Slug       string `json:"slug"`
			Visibility string `json:"visibility"`
		} `json:"models"`
	}
	if err := json.Unmarshal([]byte(printed.stdout), &seen); err != nil {
		t.Fatalf("%v: %s", err, printed.stderr)
	}
	for _, m := range seen.Models {
		if m.Visibility == "list" {
			slugs = append(slugs, m.Slug)
		}
	}
	slices.Sort(slugs)
	return slugs
}

// everyEdit gives each field each of its choices, and the most awkward other values that it takes.
func everyEdit() map[string]catalog.Edits {
	awkward := []string{"", "1", "1000", "100", "1000M", "true", "false", "Ünusual_1.x", `"quoted" \ {{ x }} 模型`, "g/a b", "9 bytes", strings.Repeat("long\n", 50_000)}
	edits := map[string]catalog.Edits{}
	for _, field := range catalog.Fields() {
		for _, value := range append(slices.Clone(field.Choices), awkward...) {
			if edit, err := catalog.ParseEdit(field.Name, value); err == nil {
				edits[fmt.Sprint(field.Name, " ", len(edits))] = edit
			}
		}
	}
	return edits
}

// Codex discards the whole catalog over one entry that it cannot read.
func TestNoEditMakesCodexDiscardTheCatalog(t *testing.T) {
	built := catalog.Build(catalog.Input{Sources: []catalog.Source{{Gateway: &gateway.Gateway{Name: "g"}, Edits: everyEdit()}}, Active: "g"})
	want := []string{catalog.ActiveSlug}
	for _, m := range built.Models() {
		if m.Visible() {
			want = append(want, m.Slug)
		}
	}
	slices.Sort(want)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = built.WriteDocument(w) }))
	defer server.Close()

	for _, release := range []string{currentCodex, oldCodex} {
		t.Run(release, func(t *testing.T) {
			dir, err := os.MkdirTemp(scratch, "catalog-")
			check(t, err)
			config := fmt.Sprintf("model_provider = 'p'\n%s[model_providers.p]\nname = 'p'\nbase_url = '%s'\nmodel_catalog_url = '%[2]s/models'\nauth = { command = '%s', args = ['token'] }\n",
				quietConfig, server.URL, need(t, "echo"))
			check(t, os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600))
			cmd := exec.Command(codexProgram(t, release), "debug", "models")
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "CODEX_HOME=" + dir}
			printed := finish(t, cmd)
			if diff := cmp.Diff(want, pickerOf(t, printed)); diff != "" {
				t.Errorf("%.1000s\n%.1000s", diff, printed.stderr)
			}
		})
	}
}

func TestAPinnedThreadStaysWithItsOwnModel(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release string) {
		h := newHome(t)
		active := h.addGateway("active", profile.Chat, &proxytest.Gateway{})
		pinned := h.addGateway("pinned", profile.Chat, &proxytest.Gateway{Script: proxytest.InOrder(
			proxytest.Calling("exec_command", `{"cmd":"true","login":false,"sandbox_permissions":"require_escalated","justification":"To be reviewed"}`),
			proxytest.Reply{Text: `{"outcome":"deny"}`},
			proxytest.Reply{Text: "Finished."},
		)})
		for _, edit := range [][]string{{"visibility", "hide"}, {"default_reasoning_level", "xhigh"}, {"base_instructions", "Mind the tide."}} {
			h.run(append([]string{"model", "set", "pinned/coder"}, edit...)...)
		}
		h.serve()

		wantEqual(t, "answer", h.configureCodex(release).exec("--model", "pinned/coder", "--approve-for-me", "Go").answer(), "Finished.")
		wantEqual(t, "requests to the active gateway, reviews included", len(active.Requests()), 0)
		wantEqual(t, "effort", pinned.Last().Effort, "xhigh")
		wantIn(t, "system prompt", pinned.Last().System, "Mind the tide.")
	})
}
