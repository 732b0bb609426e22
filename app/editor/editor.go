// Package editor makes the changes that users ask for, from the command line,
// the tray or the window. It works on the files in the home folder, whether or
// not the proxy runs.
package editor

import (
	"context"
	"slices"

	"patchbay/app/codexsync"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/vault"
	"patchbay/proxy/catalog"
)

// Editor changes one installation. It is safe for concurrent use. Methods that
// take a context may wait for the keychain or a gateway.
type Editor struct {
	home  settings.Home
	store *store.Store
	vault *vault.Vault
}

// New returns the editor of the installation that files holds.
func New(files *store.Store) *Editor {
	return &Editor{home: files.Home, store: files, vault: files.Vault}
}

// Secrets are a key and secret headers as the user has just given them.
type Secrets = vault.Secrets

// update changes the settings, and tells Codex that the catalog may differ.
func (e *Editor) update(edit func(*settings.Settings) error) error {
	err := e.home.Update(func(s *settings.Settings) error {
		// Left implicit, the active gateway would change with the order.
		if active := s.ActiveGateway(); active != nil {
			s.Active = active.Name
		}
		return edit(s)
	})
	if err == nil {
		e.syncCodex(codexsync.Change{ModelList: true})
	}
	return err
}

// syncCodex makes Codex follow a change that is saved, and words the outcome.
func (e *Editor) syncCodex(change codexsync.Change) (notes Notes) {
	outcome, err := codexsync.Apply(e.home, change)
	if err != nil {
		notes.add("Saved, but %v.", err)
	}
	if outcome.Moved {
		notes.add("Open Codex threads keep the old address; resume them to use the new one.")
	}
	if outcome.Unpinned != "" {
		notes.add("Codex was pinned to %s; new threads follow the active model again. In an open thread, choose %s with /model.", outcome.Unpinned, catalog.ActiveSlug)
	}
	return notes
}

// updateSecrets is update for edits that add or drop keychain items. It removes
// whichever items the saved settings do not name: the old ones, or on failure the new.
func (e *Editor) updateSecrets(ctx context.Context, edit func(*settings.Settings) error) (notes Notes, err error) {
	var before, after []string
	err = e.update(func(s *settings.Settings) error {
		before = keychainItems(s)
		defer func() { after = keychainItems(s) }()
		return edit(s)
	})
	unused, used := before, after
	if err != nil {
		unused, used = after, before
	}
	for _, id := range unused {
		if slices.Contains(used, id) {
			continue
		}
		if err := e.vault.Remove(context.WithoutCancel(ctx), id); err != nil {
			notes.add("The old key is still in the keychain, as %q: %v.", id, err)
		}
	}
	return notes, err
}

func keychainItems(s *settings.Settings) []string {
	ids := []string{s.Search.Keychain}
	for _, g := range s.Gateways {
		ids = append(ids, g.Keychain)
	}
	return ids
}
