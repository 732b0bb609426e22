package editor

import (
	"context"
	"strings"

	"patchbay/app/codexsync"
	"patchbay/app/settings"
)

// Use makes GATEWAY/MODEL the active model, or GATEWAY with the model that it
// last had. If Codex's /model has pinned another, Codex follows again.
func (e *Editor) Use(ctx context.Context, target string) (Notes, error) {
	name, id, _ := strings.Cut(target, "/")
	var notes Notes
	if id = strings.TrimSpace(id); id != "" {
		var err error
		if notes, err = e.checkSlug(ctx, target); err != nil {
			return nil, err
		}
	}
	err := e.update(func(s *settings.Settings) error {
		g, err := s.Gateway(name)
		if renamed := s.FindFormer(name); renamed != nil {
			g, err = renamed, nil
		}
		if err != nil {
			return e.store.StateOf(s).Suggest(err, target)
		}
		s.Active = g.Name
		if id != "" {
			g.Model = id
		}
		if notes != nil {
			g.Edits(id) // This keeps an unlisted model in the picker after the next switch.
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return append(notes, e.syncCodex(codexsync.Change{ModelChosen: true})...), nil
}
