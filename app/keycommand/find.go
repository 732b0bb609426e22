package keycommand

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Folder returns where this process finds a command's program, or "" if it does not.
// A terminal knows more folders than the desktop, so the answer is worth keeping.
func Folder(line string) string {
	words, err := Split(line)
	if err != nil || filepath.IsAbs(words[0]) {
		return ""
	}
	found, err := exec.LookPath(words[0])
	if err != nil {
		return ""
	}
	if !hasFolder(words[0]) {
		return filepath.Dir(found)
	}
	working, _ := os.Getwd() // Without it, the command reports that its program was not found.
	return working
}

func hasFolder(program string) bool { return filepath.Base(program) != program }

// searchPath lists the folders in which to look for a program, and which it gets as its PATH.
func searchPath(remembered string) []string {
	folders := slices.Concat(filepath.SplitList(os.Getenv("PATH")), usualFolders())
	// The program that the user tried in a terminal wins over another of the same name.
	folders = append([]string{remembered}, folders...)
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// usualFolders are where installers put programs that only a shell's profile adds to PATH.
func usualFolders() []string {
	list := `/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/opt/local/bin:/snap/bin:/home/linuxbrew/.linuxbrew/bin:` +
		`/run/current-system/sw/bin:/opt/homebrew/share/google-cloud-sdk/bin:/usr/local/share/google-cloud-sdk/bin:/opt/google-cloud-sdk/bin:` +
		`$HOME/.local/bin:$HOME/bin:$HOME/google-cloud-sdk/bin:$HOME/.nix-profile/bin:$HOME/go/bin:$HOME/.cargo/bin:` +
		`$HOME/.asdf/shims:$HOME/.local/share/mise/shims:$HOME/.volta/bin:$HOME/.pyenv/shims`
	if runtime.GOOS == "windows" {
		list = `$LOCALAPPDATA\Microsoft\WinGet\Links;$USERPROFILE\scoop\shims;$LOCALAPPDATA\Google\Cloud SDK\google-cloud-sdk\bin;` +
			`${ProgramFiles(x86)}\Google\Cloud SDK\google-cloud-sdk\bin;$ProgramFiles\Microsoft SDKs\Azure\CLI2\wbin`
	}
	return filepath.SplitList(os.ExpandEnv(list))
}

// find returns the path of a program, or "" if there is none.
func find(program, remembered string) string {
	folders := searchPath(remembered)
	switch {
	case filepath.IsAbs(program):
		folders = []string{""}
	case hasFolder(program):
		folders = []string{remembered}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

func joinPath(folders []string) string { return strings.Join(folders, string(os.PathListSeparator)) }
