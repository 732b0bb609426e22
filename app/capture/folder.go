// Package capture keeps the bodies of requests while capture is on, and reads them back.
package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"
)

// folderLimit bounds the folder, in bytes. The oldest files go first.
const folderLimit = 256 << 20

// timeLayout starts each file's name, so that names sort by time.
const timeLayout = "20060102T150405.000000Z"

// Folder saves the bodies that the proxy hands over while capture is on.
type Folder struct {
	path  string
	limit int64

	mu    sync.Mutex
	files []os.FileInfo // oldest first; nil until the folder has been read
	size  int64
}

// NewFolder returns the folder at path, without touching it.
func NewFolder(path string) *Folder { return &Folder{path: path, limit: folderLimit} }

// Save writes one part of a request to a file of its own.
func (c *Folder) Save(id uint64, part string, body []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil {
		entries, _ := os.ReadDir(c.path)
		for _, entry := range entries {
			c.count(entry.Name())
		}
	}
	for ; len(c.files) > 0 && c.size+int64(len(body)) > c.limit; c.files = c.files[1:] {
		_ = os.Remove(filepath.Join(c.path, c.files[0].Name()))
		c.size -= c.files[0].Size()
	}
	words := strings.FieldsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := fmt.Sprintf("%s-%d-%s.txt", time.Now().UTC().Format(timeLayout), id, strings.Join(words, "-"))
	err := os.MkdirAll(c.path, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(c.path, name), body, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot capture: %w", err)
	}
	c.count(name)
	return nil
}

func (c *Folder) count(name string) {
	if info, err := os.Stat(filepath.Join(c.path, name)); err == nil && filepath.Ext(name) == ".txt" {
		c.files, c.size = append(c.files, info), c.size+info.Size()
	}
}
