package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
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

// Model finds a model by its slug, or the active one by "patchbay".
func (s *State) Model(slug string) (*catalog.Model, error) {
	if slug == catalog.ActiveSlug {
		m, _, err := s.Catalog.Resolve(slug)
		return m, err
	}
	g, id, err := s.Settings.Split(slug)
	if err != nil {
		return nil, s.suggest(err, slug)
	}
	if m := s.Catalog.Find(g.Slug(id)); m != nil {
		return m, nil
	}
	return nil, s.suggest(fmt.Errorf("%s has no model %q", g.Name, id), slug)
}

func (s *State) suggest(err error, typed string) error {
	if meant := s.Catalog.Suggest(typed); meant != "" && meant != catalog.ActiveSlug {
		return fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return err
}

// vet accepts a model that its gateway does not list, with a note, since many
// lists are incomplete. It refuses one that looks like a slip for a listed one.
func (a *App) vet(ctx context.Context, slug string) (notes Notes, err error) {
	state := a.State()
	if state.SettingsErr != nil {
		return nil, state.SettingsErr
	}
	g, id, err := state.Settings.Split(slug)
	if err != nil {
		return nil, state.suggest(err, slug)
	}
	if state.Catalog.Find(g.Slug(id)) != nil {
		return nil, nil
	}
	if last := state.Discoveries[g.Name]; last.Error == "" {
		a.discoverBriefly(ctx, g) // the model may be newer than the list
		if state = a.State(); state.Catalog.Find(g.Slug(id)) != nil {
			return nil, nil
		}
	}
	meant, _ := state.Model(state.Catalog.Suggest(g.Slug(id)))
	if meant != nil && meant.Gateway == g.Name && meant.Listed {
		return nil, fmt.Errorf("%s does not list %q; did you mean %s? If not, add it first with `patchbay model add`", g.Name, id, meant.Slug)
	}
	notes.add("%s has not listed %s, so it is added by hand.", g.Name, id)
	return notes, nil
}

// editModel changes the user's edits to the model that slug means.
func (a *App) editModel(slug string, edit func(s *settings.Settings, g *settings.Gateway, id string) error) error {
	return a.update(func(s *settings.Settings) error {
		if slug == catalog.ActiveSlug {
			m, err := a.stateOf(s).Model(slug)
			if err != nil {
				return err
			}
			slug = m.Slug
		}
		g, id, err := s.Split(slug)
		if err != nil {
			return err
		}
		return edit(s, g, id)
	})
}

// SetModel resets some fields of a model and sets others, all or none, from text
// as a person types it. An unusable value is a *settings.FieldError with that field's name.
func (a *App) SetModel(ctx context.Context, slug string, typed map[string]string, reset ...string) (notes Notes, err error) {
	edits := catalog.Edits{}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		parsed, err := catalog.ParseEdit(name, typed[name])
		if err != nil {
			return nil, modelFieldError(name, err)
		}
		maps.Copy(edits, parsed)
	}
	if slug != catalog.ActiveSlug {
		if notes, err = a.vet(ctx, slug); err != nil {
			return nil, err
		}
	}
	return notes, a.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		known := a.stateOf(s).Catalog
		for name, value := range edits {
			if err := known.CheckEdits(catalog.Edits{name: value}); err != nil {
				return modelFieldError(name, err)
			}
		}
		err := resetFields(g.Edits(id), reset)
		maps.Copy(g.Edits(id), edits)
		return err
	})
}

func resetFields(edits catalog.Edits, fields []string) (err error) {
	for _, name := range fields {
		err = errors.Join(err, catalog.ResetField(edits, name))
	}
	return err
}

// modelFieldError avoids naming the field twice.
func modelFieldError(name string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &settings.FieldError{Field: name, Err: err}
}

// ResetModel removes the user's values for some fields, or with none named for all.
func (a *App) ResetModel(slug string, fields ...string) error {
	return a.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		m, err := a.stateOf(s).Model(g.Slug(id))
		if err != nil {
			return err
		}
		edits := g.Edits(id)
		if len(fields) == 0 {
			clear(edits)
		}
		err = resetFields(edits, fields)
		if len(edits) == 0 && m.Listed {
			delete(g.Models, id)
		}
		return err
	})
}

// AddModel adds a model by hand. One that is listed already is put in the picker.
func (a *App) AddModel(slug string) error {
	return a.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		m, edits := a.stateOf(s).Catalog.Find(g.Slug(id)), g.Edits(id)
		if m != nil && !m.Visible() {
			edits["visibility"] = "list"
		}
		if g.Model == "" {
			g.Model = id
		}
		return nil
	})
}

// RemoveModel removes a model that was added by hand, and every mention of it.
func (a *App) RemoveModel(slug string) error {
	return a.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		state := a.stateOf(s)
		m, err := state.Model(g.Slug(id))
		switch {
		case err != nil:
			return err
		case m.Listed:
			return fmt.Errorf("%s lists %s, so it cannot be removed; set its visibility to hide", g.Name, id)
		case g.Model == id && g == s.ActiveGateway() && len(state.ModelsOf(g.Name)) > 1:
			return fmt.Errorf("%s is the active model; choose another first", m.Slug)
		case g.Model == id:
			g.Model = ""
		}
		delete(g.Models, id)
		s.Unmention(m.Slug)
		return nil
	})
}
