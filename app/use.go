package app

import (
	"context"
	"strings"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
)

// Use makes GATEWAY/MODEL the active model, or GATEWAY with the model that it
// last had. If Codex's /model has pinned another, Codex follows again.
func (a *App) Use(ctx context.Context, target string) (Notes, error) {
	name, id, _ := strings.Cut(target, "/")
	var notes Notes
	if id = strings.TrimSpace(id); id != "" {
		var err error
		if notes, err = a.vet(ctx, target); err != nil {
			return nil, err
		}
	}
	err := a.update(func(s *settings.Settings) error {
		g, err := s.Gateway(name)
		if err != nil {
			return a.stateOf(s).suggest(err, target)
		}
		if s.Active = g.Name; id != "" {
			g.Model = id
		}
		if notes != nil {
			g.Edits(id) // an unlisted model stays in the picker after the next switch
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return append(notes, a.unpinCodex()...), nil
}

func (a *App) unpinCodex() (notes Notes) {
	codex, err := a.Codex()
	if err != nil {
		return nil
	}
	if was, err := codex.Unpin(); err != nil {
		notes.add("Codex is still pinned to another model: %v.", err)
	} else if was != "" {
		notes.add("Codex was pinned to %s; new threads follow the active model again. In an open thread, choose %s with /model.", was, catalog.ActiveSlug)
	}
	return notes
}
