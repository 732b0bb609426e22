package codexconfig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A draft is the next text of a file, kept beside it until it takes its place.

func draftPrefix(path string) string { return "." + filepath.Base(path) + ".patchbay-" }

// sweepDrafts removes what a killed process left beside path.
func sweepDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix(path)) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// writeDraft stores text beside path, with path's mode or else user-only.
func writeDraft(path, text string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), draftPrefix(path)+"*")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if info, statErr := os.Stat(path); err == nil && statErr == nil {
		err = file.Chmod(info.Mode())
	}
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}
