package codexconfig

import (
	"errors"
	"maps"
	"slices"
)

// Restore gives Codex back its earlier model, effort and provider. Our provider table
// stays, because Codex cannot open a thread whose provider is gone. So does
// our line in .env, without which such a thread would go to a system proxy.
func (c Config) Restore() (changed bool, err error) { return c.undo(false) }

// Purge is Restore, and removes the provider table and that line too.
func (c Config) Purge() (changed bool, err error) { return c.undo(true) }

// Uninstall purges every known Codex home that depends on this binary. Those
// that another copy of Patchbay serves stay as they are.
func (c Config) Uninstall() error {
	r, err := c.readRecord()
	if err != nil {
		return err
	}
	for _, c.CodexHome = range append(slices.Collect(maps.Keys(r.Homes)), c.CodexHome) {
		values, failure := readValues(c.Path())
		if sameProgram(values.Text(commandKey), c.Binary) {
			_, failure = c.Purge()
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (c Config) undo(purge bool) (changed bool, err error) {
	err = c.withRecord(func(r *record) error {
		was, known := r.original(c)
		if values, _ := readValues(c.Path()); !known && hasForeignTable(values) {
			return nil
		}
		// The way back to the user's own provider with our id is to give up ours.
		purge = purge || was.providerID() == ID
		changed, err = c.putFilesBack(was, purge)
		switch {
		case err != nil || !known:
			return err
		case purge:
			return r.store(c, nil)
		default:
			return r.store(c, &original{NoConfig: was.NoConfig, NoEnv: was.NoEnv})
		}
	})
	if err != nil || !changed {
		return changed, err
	}
	return true, c.ClearModelCache()
}

func (c Config) putFilesBack(was original, purge bool) (changed bool, err error) {
	changed, err = rewrite(c.Path(), func(file content) (content, error) {
		p, err := newPatch(c.Path(), file.text)
		if err != nil {
			return file, err
		}
		p.disconnect(was, purge)
		after, err := p.result()
		return remainder(file, after.text, was.NoConfig), err
	})
	if err != nil || !purge {
		return changed, err
	}
	envChanged, err := rewrite(c.envPath(), func(env content) (content, error) {
		return remainder(env, withoutBypass(env.text), was.NoEnv), nil
	})
	return changed || envChanged, err
}

// remainder returns the file with its new text, or no file if we made it and nothing is left.
func remainder(file content, text string, madeByUs bool) content {
	return content{text: text, exists: file.exists && (text != "" || !madeByUs)}
}
