// Package descriptions keeps what the vision model has said of images, so that a
// thread's prompt stays the same after a restart and no image is paid for twice.
package descriptions

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"patchbay/app/internal/datafile"
)

const (
	// mostKept bounds the folder at 64 MB, and far less with descriptions of the usual length.
	mostKept = 2000
	// keptFor bounds how long the text of a screenshot lies on the disk after its last use.
	keptFor = 30 * 24 * time.Hour
)

// Folder has one private file for each description, named by the digest of its image.
type Folder string

func (f Folder) file(digest string) datafile.Cache[string] {
	return datafile.Cache[string]{Path: filepath.Join(string(f), digest+".json"), Version: 1}
}

// Load returns a description, if there is one.
func (f Folder) Load(digest string) (text string, found bool) {
	file := f.file(digest)
	text, _ = file.Read() // An image whose description cannot be read is described again.
	if text != "" {
		_ = os.Chtimes(file.Path, time.Time{}, time.Now())
	}
	return text, text != ""
}

// Save stores a description, and removes those that have gone unused for longest. A failure costs only a second description.
func (f Folder) Save(digest, text string) {
	_ = f.file(digest).Write(text)
	entries, _ := os.ReadDir(string(f))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range files {
		if i >= mostKept || time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(string(f), info.Name()))
		}
	}
}
