//go:build unix

package keycommand

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func install(t *testing.T, path, script string) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProgramIsFoundWithTheDesktopsShortPath(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	install(t, filepath.Join(home, ".local/bin/usual-tool"), "echo usual")
	install(t, filepath.Join(elsewhere, "odd-tool"), "its-helper")
	install(t, filepath.Join(elsewhere, "its-helper"), "echo odd")
	spaced := install(t, filepath.Join(home, "my tools/key"), "echo spaced")
	t.Chdir(home)
	t.Setenv("PATH", elsewhere)
	commands := map[string]Command{}
	for want, line := range map[string]string{"usual": "usual-tool", "odd": "odd-tool", "spaced": spaced, "usual\n": "./.local/bin/usual-tool"} {
		commands[want] = Command{line, Folder(line)}
	}
	t.Chdir("/")
	t.Setenv("PATH", "/usr/bin:/bin")
	for want, command := range commands {
		if got, err := command.run(time.Minute, ""); strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s: %q, %v", command.Line, got, err)
		}
	}
}

func TestArgumentsMeetNoShell(t *testing.T) {
	tool := install(t, filepath.Join(t.TempDir(), "tool"), `printf '%s,' "$@"`)
	if got, err := (Command{Line: tool + " $HOME ; echo *"}).run(time.Minute, ""); got != "$HOME,;,echo,*," {
		t.Errorf("%q, %v", got, err)
	}
}

func TestFailureShowsItsCauseAndNoKey(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'ERROR: Please run:\n\n  $ gcloud auth login' >&2; exit 1":     "(exit status 1): ERROR: Please run: $ gcloud auth login",
		"echo new-secret; echo 'new-secret replaces old-secret' >&2; exit 2": "[redacted] replaces [redacted]",
		"true":                  "printed no key",
		"yes new-secret":        "far more than a key",
		"sleep 600 & sleep 600": "did not finish",
	} {
		limit := time.Minute
		if strings.HasPrefix(script, "sleep") {
			limit = 50 * time.Millisecond
		}
		_, err := Command{Line: install(t, filepath.Join(t.TempDir(), "tool"), script) + " secret-argument"}.run(limit, "old-secret")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", script, err)
		}
	}
	if _, err := (Command{Line: "no-such-tool"}).run(time.Minute, ""); err == nil || !strings.Contains(err.Error(), "no-such-tool, was not found") {
		t.Error(err)
	}
}
