// Package whereabouts gives the proxy what only the disk knows about where a thread
// works: a folder's other names, the sources of Codex's memory, and each thread's trail.
package whereabouts

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"patchbay/proxy/project"
)

// Locate returns a folder under all its names. The folder need not exist any more.
func Locate(folder string) project.Place {
	place := project.Place{Folder: folder}
	if !filepath.IsAbs(folder) {
		return place // It is a path of another system, such as WSL.
	}
	start, missing := cutAfterFirstMissing(filepath.Clean(folder))
	start = withoutSymlinks(start)
	resolved := start + missing
	if resolved != filepath.Clean(folder) {
		place.Real = resolved
	}
	for root := start; root != filepath.Dir(root); root = filepath.Dir(root) {
		if main := mainCheckoutOf(root); main != "" {
			place.Worktree, place.Main = root, filepath.Join(main, strings.TrimPrefix(resolved, root))
			break
		}
	}
	return place
}

// cutAfterFirstMissing sets aside the end of a path that is not on the disk, so that no time is spent on each of its steps.
func cutAfterFirstMissing(path string) (start, rest string) {
	for i := len(filepath.VolumeName(path)) + 1; i < len(path); i++ {
		if !os.IsPathSeparator(path[i]) {
			continue
		}
		if _, err := os.Stat(path[:i]); err != nil && !errors.Is(err, fs.ErrPermission) {
			return path[:i], path[i:]
		}
	}
	return path, ""
}

// withoutSymlinks resolves as much of a path as exists.
func withoutSymlinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(withoutSymlinks(filepath.Dir(path)), filepath.Base(path))
}

// mainCheckoutOf returns the main checkout, or the bare repository, of which root is a linked worktree, or "".
func mainCheckoutOf(root string) string {
	link := filepath.Join(root, ".git")
	target, isLink := strings.CutPrefix(firstLine(link), "gitdir:")
	if !isLink {
		return ""
	}
	// Git keeps its record of a worktree in REPOSITORY/worktrees/NAME.
	record := pathFrom(root, target)
	if filepath.Base(filepath.Dir(record)) != "worktrees" {
		return ""
	}
	// Any folder can claim to be a worktree, so the repository must agree. The record
	// of a worktree that was moved by hand names a place where there is nothing now.
	registered := firstLine(filepath.Join(record, "gitdir"))
	if registered == "" {
		return ""
	}
	if other := pathFrom(record, registered); !project.SamePath(other, link) && firstLine(other) != "" {
		return ""
	}
	repository := filepath.Dir(filepath.Dir(record))
	if filepath.Base(repository) == ".git" {
		return filepath.Dir(repository)
	}
	return repository
}

func pathFrom(base, path string) string {
	path = filepath.FromSlash(strings.TrimSpace(path))
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return withoutSymlinks(filepath.Clean(path))
}

func firstLine(path string) string {
	line, _, _ := strings.Cut(startOf(path), "\n")
	return strings.TrimSpace(line)
}

// startOf returns the first bytes of a regular file, or "". Anything else, such as a pipe, could block.
func startOf(path string) string {
	const enough = 8 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough)) // What could be read is still of use.
	return string(start)
}
