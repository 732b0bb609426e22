package codexconfig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"patchbay/app/codexconfig/internal/splice"
)

// absent stands for a file that does not exist.
const absent = "\x00absent"

func setUp(t testing.TB, config string) Config {
	t.Helper()
	c := Config{CodexHome: t.TempDir(), DataDir: t.TempDir(), Binary: "/usr/bin/patchbay", Address: "127.0.0.1:8788"}
	if config != absent {
		put(t, c.Path(), config)
	}
	return c
}

func put(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func get(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	check(t, err)
	return string(data)
}

func sample(t testing.TB) string { return get(t, filepath.Join("testdata", "config.toml")) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](t testing.TB, call func() (T, error)) T {
	t.Helper()
	value, err := call()
	check(t, err)
	return value
}

func wantFile(t testing.TB, path, want string) {
	t.Helper()
	if diff := cmp.Diff(want, get(t, path)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", filepath.Base(path), diff)
	}
}

func values(t testing.TB, c Config) splice.Table {
	t.Helper()
	values, err := readValues(c.Path())
	check(t, err)
	return values
}

// userSets edits config.toml as Codex or its user would.
func userSets(t testing.TB, c Config, key splice.Key, raw string) {
	t.Helper()
	document := splice.New(get(t, c.Path()))
	document.Set(key, raw)
	put(t, c.Path(), document.String())
}
