package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

// editModel changes the user's edits to the model that slug means.
func (e *Editor) editModel(slug string, edit func(s *settings.Settings, g *settings.Gateway, id string) error) error {
	return e.update(func(s *settings.Settings) error {
		if slug == catalog.ActiveSlug {
			m, err := e.store.StateOf(s).Model(slug)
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
func (e *Editor) SetModel(ctx context.Context, slug string, typed map[string]string, reset ...string) (notes Notes, err error) {
	edits, err := catalog.ParseEdits(typed)
	if bad, ok := errors.AsType[*catalog.EditError](err); ok {
		// Unwrapped, the cause does not name the field a second time.
		return nil, &settings.FieldError{Field: bad.Field, Err: cmp.Or(errors.Unwrap(bad.Err), bad.Err)}
	}
	if slug != catalog.ActiveSlug {
		if notes, err = e.checkSlug(ctx, slug); err != nil {
			return nil, err
		}
	}
	err = e.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		warnings, err := e.checkMentionedModels(s, edits)
		notes = append(notes, warnings...)
		err = cmp.Or(err, resetFields(g.Edits(id), reset))
		maps.Copy(g.Edits(id), edits)
		if err == nil && edits[profile.WindowFlag] != "" {
			// A window that was learned earlier would overrule the one that the user has just given.
			_, err = e.store.Forget(func(l profile.Lesson) bool {
				return l.Gateway == g.Name && l.Model == id && l.Flag == profile.WindowFlag
			})
		}
		return err
	})
	return notes, err
}

func resetFields(edits catalog.Edits, fields []string) (err error) {
	for _, name := range fields {
		err = errors.Join(err, catalog.ResetField(edits, name))
	}
	return err
}

// ResetModel removes the user's values for some fields, or with none named for all.
func (e *Editor) ResetModel(slug string, fields ...string) error {
	return e.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		m, err := e.store.StateOf(s).Model(g.Slug(id))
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
func (e *Editor) AddModel(slug string) error {
	return e.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		m, edits := e.store.StateOf(s).Catalog.Find(g.Slug(id)), g.Edits(id)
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
func (e *Editor) RemoveModel(slug string) error {
	return e.editModel(slug, func(s *settings.Settings, g *settings.Gateway, id string) error {
		state := e.store.StateOf(s)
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
