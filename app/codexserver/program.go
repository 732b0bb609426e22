package codexserver

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"patchbay/app/codexconfig"
	"patchbay/app/internal/datafile"
)

// ErrNotFound means that no Codex is installed where Patchbay looks.
var ErrNotFound = errors.New("no `codex` program was found; put Codex on the PATH, or start one thread in it through Patchbay, which then remembers where it is")

// Program is the user's Codex: the one on the PATH, or else the one that last
// asked Patchbay for its token. Codex Desktop's own copy is on no PATH.
type Program struct {
	DataDir string // Patchbay's home
}

func (p Program) callerFile() datafile.Cache[string] {
	return datafile.Cache[string]{Path: filepath.Join(p.DataDir, "codex-program.json"), Version: 1}
}

// RememberCaller notes where the parent process's program is, if that is Codex.
func (p Program) RememberCaller() {
	path, err := executableOf(os.Getppid())
	if err != nil || !filepath.IsAbs(path) || strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe") != "codex" {
		return
	}
	if known, _ := p.callerFile().Read(); known != path {
		_ = p.callerFile().Update(func(known *string) { *known = path }) // The next call tries again.
	}
}

// command's result has Err set if there is no Codex.
func (p Program) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := codexconfig.Command(ctx, args...)
	// In a project's folder Codex would add that project's settings.
	cmd.Dir = os.TempDir()
	if cmd.Err == nil {
		return cmd
	}
	caller, _ := p.callerFile().Read()
	places := []string{caller}
	if runtime.GOOS == "darwin" {
		// Programs opened from the Finder do not get the shell's PATH.
		places = append(places, "/Applications/Codex.app/Contents/Resources/codex", "/opt/homebrew/bin/codex", "/usr/local/bin/codex")
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			cmd.Path, cmd.Args, cmd.Err = path, append([]string{path}, args...), nil
			break
		}
	}
	return cmd
}
