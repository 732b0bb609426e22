package codexconfig

import (
	"errors"
	"fmt"
	"os"
)

const oldThreadsNotice = "Your existing Codex threads stay with the provider they began on, and bypass Patchbay. " +
	"`codex resume` still lists them, `codex fork THREAD-ID` carries one over to Patchbay, and `patchbay codex threads --bring` carries them all."

// Result tells what Configure did.
type Result struct {
	Changed bool
	Backup  string // the copy of the earlier config.toml, if one was made
	// Notes are sentences for the user: what becomes of old threads, the first
	// time only, and whatever still keeps Codex from using Patchbay.
	Notes []string
}

// Configure makes Patchbay Codex's provider. Doing so again changes nothing.
func (c Config) Configure() (result Result, err error) {
	// A refusal of either file must come before any write.
	if _, err := c.Diff(); err != nil {
		return result, err
	}
	if err := os.MkdirAll(c.CodexHome, 0o700); err != nil {
		return result, err
	}
	err = c.withRecord(func(r *record) error {
		was, known := r.original(c)
		if !known {
			result.Notes = []string{oldThreadsNotice}
		}
		envChanged, err := rewrite(c.envPath(), func(env content) (content, error) {
			was.NoEnv = was.NoEnv || !env.exists
			after, err := c.addBypass(env)
			return after, errors.Join(err, r.store(c, &was))
		})
		if err != nil {
			return err
		}
		configChanged, err := rewrite(c.Path(), func(file content) (content, error) {
			was.NoConfig = was.NoConfig || !file.exists
			after, err := c.connected(file, &was)
			if err == nil && file.exists && after != file && result.Backup == "" { // It is made only once, so that a second try is quick.
				result.Backup, err = c.backUp(file.text)
			}
			return after, errors.Join(err, r.store(c, &was))
		})
		result.Changed = envChanged || configChanged
		return err
	})
	if err != nil {
		return Result{}, err
	}
	for _, hazard := range c.Hazards() {
		if hazard.Fatal {
			result.Notes = append(result.Notes, fmt.Sprintf("Codex cannot use Patchbay yet: %s. %s.", hazard.Summary, hazard.Fix))
		}
	}
	return result, c.ClearModelCache()
}

func (c Config) connected(file content, was *original) (content, error) {
	if err := CheckBinary(c.Binary); err != nil {
		return file, err
	}
	p, err := newPatch(c.Path(), file.text)
	if err != nil {
		return file, err
	}
	if err := p.connect(c, was); err != nil {
		return file, err
	}
	return p.result()
}
