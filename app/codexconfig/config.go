// Package codexconfig points Codex at Patchbay, and back again.
//
// It owns three things in Codex's config.toml (model, model_provider and the
// table model_providers.patchbay) and one line of Codex's .env. Undoing works
// key by key, never from a snapshot, so whatever else changed meanwhile stays.
package codexconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ID is both the provider id, to which Codex binds each thread, and the slug
// of the active model. It can never change.
const ID = "patchbay"

// Config ties one Codex home to one Patchbay. Paths are absolute.
type Config struct {
	CodexHome string
	DataDir   string // Patchbay's home, which keeps the restore record and backups
	Binary    string // the program that Codex runs for its token
	Address   string // the proxy's host:port
	HasPlan   bool   // one of the gateways is the user's ChatGPT plan
}

// Home returns Codex's home folder: CODEX_HOME, or .codex in the user's.
func Home() (string, error) {
	if home := os.Getenv("CODEX_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find Codex's folder; set CODEX_HOME: %w", err)
	}
	return filepath.Join(user, ".codex"), nil
}

// Path returns the path of Codex's config.toml.
func (c Config) Path() string { return filepath.Join(c.CodexHome, "config.toml") }

func (c Config) envPath() string { return filepath.Join(c.CodexHome, ".env") }

// ClearModelCache makes Codex fetch the model list at its next start.
func (c Config) ClearModelCache() error {
	return removeIfPresent(filepath.Join(c.CodexHome, "models_cache.json"))
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// CheckBinary refuses a program path that will soon be gone, and so must not
// be stored: on macOS, one inside the disk image or Gatekeeper's copy of it.
func CheckBinary(path string) error {
	if runtime.GOOS == "darwin" && isTransient(path, onReadOnlyDisk) {
		return errors.New("this copy of Patchbay runs from its disk image or download; drag it to Applications and open it from there")
	}
	return nil
}

func isTransient(path string, readOnly func(path string) bool) bool {
	return strings.Contains(path, "/AppTranslocation/") || strings.HasPrefix(path, "/Volumes/") && readOnly(path)
}
