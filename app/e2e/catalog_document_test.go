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
)

type codexModel struct {
	Slug       string `json:"slug"`
	Visibility string `json:"visibility"`
	Window     int    `json:"context_window"`
}

// pickerOf returns the models that `codex debug models` shows as listed.
func pickerOf(t *testing.T, printed outcome) (slugs []string, windows map[string]int) {
	t.Helper()
	var seen struct {
		Models []codexModel `json:"models"`
	}
	if err := json.Unmarshal([]byte(printed.stdout), &seen); err != nil {
		t.Fatalf("%v: %s", err, printed.stderr)
	}
	windows = map[string]int{}
	for _, m := range seen.Models {
		if m.Visibility == "list" {
			slugs, windows[m.Slug] = append(slugs, m.Slug), m.Window
		}
	}
	slices.Sort(slugs)
	return slugs, windows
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
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(built.Document()) }))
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
			got, _ := pickerOf(t, printed)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%.1000s\n%.1000s", diff, printed.stderr)
			}
		})
	}
}
