package codexconfig

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"patchbay/app/codexconfig/internal/splice"
)

const (
	recordVersion = 2
	lockWait      = 20 * time.Second
)

// record remembers how to undo Configure. It is saved before the files it
// describes, and consulted only for keys that still hold our values, so a
// crash at any point leaves it harmless.
type record struct {
	Version int                  `json:"version"`
	Homes   map[string]*original `json:"homes"` // by Codex home, links resolved

	path string
}

// original is what one Codex home held before. Values keep their TOML
// spelling; "" is a key that was absent.
type original struct {
	Model    string `json:"model,omitempty"`
	Provider string `json:"model_provider,omitempty"`
	// Effort is nil in a record of version 1, which did not keep it.
	Effort   *string `json:"model_reasoning_effort,omitzero"`
	NoConfig bool    `json:"no_config_file,omitzero"`
	NoEnv    bool    `json:"no_env_file,omitzero"`
}

func (o original) providerID() string {
	values, _ := splice.New("id = " + o.Provider).Decode() // An absent key does not parse, which gives "".
	return values.Text(splice.Key{"id"})
}

func (c Config) readRecord() (*record, error) {
	r := &record{Version: recordVersion, path: filepath.Join(c.DataDir, "codex-restore.json")}
	file, err := readFile(r.path)
	if err != nil {
		return nil, err
	}
	if file.exists {
		err = json.Unmarshal([]byte(file.text), r)
	}
	switch {
	case r.Version > recordVersion:
		return nil, fmt.Errorf("%s was written by a newer Patchbay (format %d); upgrade this one", r.path, r.Version)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged; delete it, and look in %s for your earlier model and provider: %w", r.path, c.backupDir(), err)
	case r.Homes == nil:
		r.Homes = map[string]*original{}
	}
	return r, nil
}

// withRecord runs change while no other Patchbay process edits Codex's files.
func (c Config) withRecord(change func(*record) error) error {
	if err := os.MkdirAll(c.DataDir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(c.DataDir, "codex-restore.lock"))
	if _, err := lock.TryLockContext(ctx, retryPause); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	r, err := c.readRecord()
	if err != nil {
		return err
	}
	return change(r)
}

// original returns what c's Codex home held. If another Patchbay configured it
// last, that one's record knows.
func (r *record) original(c Config) (was original, known bool) {
	values, _ := readValues(c.Path())
	if owner := shimHome(values); owner != "" && owner != c.DataDir {
		if theirs, err := (Config{DataDir: owner}).readRecord(); err == nil && theirs.Homes[c.recordKey()] != nil {
			r = theirs
		}
	}
	if stored := r.Homes[c.recordKey()]; stored != nil {
		return *stored, true
	}
	return original{}, false
}

// store saves what c's Codex home held; nil forgets the home.
func (r *record) store(c Config, was *original) error {
	r.Version, r.Homes[c.recordKey()] = recordVersion, was
	if was == nil {
		delete(r.Homes, c.recordKey())
	}
	data, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return writeFile(r.path, string(data)+"\n")
}

func (c Config) backupDir() string { return filepath.Join(c.DataDir, "codex-backups") }

// backUp keeps a copy of config.toml, once for each distinct text.
func (c Config) backUp(text string) (string, error) {
	sum := sha256.Sum256([]byte(text))
	path := filepath.Join(c.backupDir(), fmt.Sprintf("config-%x.toml", sum[:6]))
	return path, writeFile(path, text)
}

// recordKey gives every spelling of a Codex home the same name.
func (c Config) recordKey() string { return resolve(c.CodexHome) }
