package codexconfig

import (
	"errors"
	"net/netip"
	"slices"
)

// Unpin undoes a choice made with /model, so that new threads follow the
// active model again. It returns the slug that was pinned, or "".
func (c Config) Unpin() (was string, err error) {
	// A file that Codex cannot read pins nothing, and must not block a switch.
	if status, _ := c.Status(); status.Pinned == "" {
		return "", nil
	}
	err = c.withRecord(func(r *record) error {
		earlier, _ := r.original(c)
		_, err := c.editConfig(func(p *patch) {
			if was = pinnedModel(p.before); was == "" {
				return
			}
			p.set(setting{key: modelKey, value: ID})
			// /model saves "none" unasked for a model without levels, which would stop the next one thinking.
			if p.before.Text(effortKey) == "none" {
				p.putBackEffort(earlier.Effort)
			}
		})
		return err
	})
	return was, err
}

// FormerAddress returns the loopback address at which Codex still expects this
// data folder's proxy, or "" if that is c.Address or there is none.
func (c Config) FormerAddress() string {
	values, _ := readValues(c.Path()) // A file that Codex cannot read expects nothing.
	args := shimArgs(values)
	i := slices.Index(args, any("--address"))
	if i < 0 || i+1 == len(args) || shimHome(values) != c.DataDir {
		return ""
	}
	text, _ := args[i+1].(string)
	if address, err := netip.ParseAddrPort(text); err != nil || !address.Addr().IsLoopback() || text == c.Address {
		return ""
	}
	return text
}

// Mend follows a moved binary or a changed address, in every Codex home that
// was configured from this data folder and still points to it.
func (c Config) Mend() error {
	if CheckBinary(c.Binary) != nil {
		return nil // Codex stays with the installed copy, if there is one.
	}
	return c.withRecord(func(r *record) (err error) {
		for c.CodexHome = range r.Homes {
			err = errors.Join(err, c.mendHome())
		}
		return err
	})
}

func (c Config) mendHome() error {
	changed, err := c.editConfig(func(p *patch) {
		if shimHome(p.before) == c.DataDir {
			p.set(c.keepingLink(p.before).provider()...)
			p.set(c.planTools()...)
		}
	})
	if changed {
		_, err = rewrite(c.envPath(), c.addBypass)
	}
	return err
}

// editConfig edits config.toml, if there is one.
func (c Config) editConfig(edit func(*patch)) (changed bool, err error) {
	return rewrite(c.Path(), func(file content) (content, error) {
		p, err := newPatch(c.Path(), file.text)
		if err != nil || !file.exists {
			return file, err
		}
		edit(p)
		return p.result()
	})
}
