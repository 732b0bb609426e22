// Package store reads an installation's files into one State, and keeps the
// model lists and lessons that are gathered from gateways.
package store

import (
	"context"
	"slices"
	"sync"

	"patchbay/app/codexsync"
	"patchbay/app/internal/watch"
	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/proxy/profile"
)

// Store is one installation's files and secrets. It is safe for concurrent use.
type Store struct {
	Home  settings.Home
	Vault *vault.Vault

	logins sync.Map // of *chatgpt.Login, by the plan's URL
}

// New returns the store in home, without touching it.
func New(home settings.Home) *Store { return &Store{Home: home, Vault: vault.New(home)} }

// Watch calls changed with the present State, and again after every change that
// Changes reports, until ctx ends.
func (st *Store) Watch(ctx context.Context, changed func(*State)) error {
	changes, err := st.Changes(ctx)
	changed(st.State())
	if err != nil {
		return err
	}
	for range changes {
		changed(st.State())
	}
	return nil
}

// Changes signals each change to the settings, the models, the lessons, the login
// item, Codex's configuration or the extra files. The channel closes when ctx ends.
func (st *Store) Changes(ctx context.Context, extra ...string) (<-chan struct{}, error) {
	paths := []string{st.Home.File(), st.Home.TokenFile(), st.ModelsFile(), st.lessonFile().Path, st.Home.LoginChangeFile()}
	if codex, err := codexsync.Config(st.Home); err == nil {
		// Codex's folder may not exist yet; the restore record shows when it does.
		paths = append(paths, codex.Path(), st.Home.Path("codex-restore.json"))
	}
	return watch.Files(ctx, append(paths, extra...)...)
}

// MoveGatewayData carries a gateway's models and lessons to its new name, or with none
// drops them. Both can be gathered again, so a failure costs little.
func (st *Store) MoveGatewayData(from, to string) {
	_ = st.discoveryFile().Update(func(all *map[string]Discovery) {
		if found, ok := (*all)[from]; ok && to != "" {
			(*all)[to] = found
		}
		delete(*all, from)
	})
	_ = st.lessonFile().Update(func(lessons *[]profile.Lesson) {
		for i := range *lessons {
			if lesson := &(*lessons)[i]; lesson.Gateway == from {
				lesson.Gateway = to
			}
		}
		*lessons = slices.DeleteFunc(*lessons, func(lesson profile.Lesson) bool { return lesson.Gateway == "" })
	})
}
