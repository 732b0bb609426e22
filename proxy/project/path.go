package project

import (
	"path"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Within reports whether a path is the folder or lies in it, however either is spelled.
func Within(inner, folder string) bool {
	return inner != "" && folder != "" && keyWithin(Key(inner), Key(folder))
}

// SamePath reports whether two spellings name one folder.
func SamePath(a, b string) bool { return a != "" && b != "" && Key(a) == Key(b) }

// Key returns a text that is the same for all spellings of a folder.
func Key(spelled string) string { return keyOn(runtime.GOOS, spelled) }

// IsAbsolute reports whether a path is absolute on any system.
func IsAbsolute(spelled string) bool { return strings.HasPrefix(Key(spelled), "/") }

// A key ends in a slash, so that /work is no prefix of /workshop.
func keyWithin(inner, folder string) bool { return strings.HasPrefix(inner, folder) }

// keyOn returns the one spelling by which paths are compared. Codex may run in WSL
// while Patchbay runs on Windows, or the reverse, so both forms are read everywhere.
func keyOn(system, spelled string) string {
	if system == "windows" || hasDrive(spelled) || strings.HasPrefix(spelled, `\\`) {
		spelled = fromWindows(spelled)
	}
	cleaned := strings.TrimSuffix(path.Clean(spelled), "/") + "/"
	isOnDrive := strings.HasPrefix(cleaned, "/mnt/") && len(cleaned) > 6 && cleaned[6] == '/'
	switch {
	case system == "darwin":
		return withoutDataVolume(strings.ToLower(norm.NFC.String(cleaned)))
	case system == "windows", isOnDrive:
		return strings.ToLower(cleaned)
	}
	return cleaned
}

func hasDrive(spelled string) bool {
	return len(spelled) >= 2 && spelled[1] == ':' && 'a' <= spelled[0]|0x20 && spelled[0]|0x20 <= 'z'
}

// fromWindows gives a Windows path the spelling that it has in WSL.
func fromWindows(spelled string) string {
	spelled = strings.ReplaceAll(spelled, `\`, "/")
	if rest, found := cutPrefixFold(spelled, "//?/UNC/"); found {
		spelled = "//" + rest
	}
	spelled = strings.TrimPrefix(strings.TrimPrefix(spelled, "//?/"), "//./")
	for _, host := range []string{"//wsl$/", "//wsl.localhost/"} {
		if rest, found := cutPrefixFold(spelled, host); found {
			_, inDistribution, _ := strings.Cut(rest, "/")
			return "/" + inDistribution
		}
	}
	if hasDrive(spelled) {
		return "/mnt/" + spelled[:1] + "/" + spelled[2:]
	}
	return spelled
}

func cutPrefixFold(text, prefix string) (rest string, found bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

// withoutDataVolume removes macOS's second name for every user folder, which is not a symlink.
func withoutDataVolume(lowered string) string {
	if rest, found := strings.CutPrefix(lowered, "/system/volumes/data/"); found {
		return "/" + rest
	}
	return lowered
}
