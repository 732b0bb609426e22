package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
)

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
	s, err := a.Home.Load()
	if err != nil {
		return nil, err
	}
	g, id, err := s.Split(slug)
	if err != nil {
		return nil, a.stateOf(s).suggest(err, slug)
	}
	if id == g.Model || g.Models[id] != nil {
		return nil, nil
	}
	stored, _ := a.discoveryFile().Read() // without it, the gateway is asked
	last := stored[g.Name].validFor(g)
	if last.Listing != nil && slices.ContainsFunc(last.Listing.Models, func(m catalog.Listed) bool { return m.ID == id }) {
		return nil, nil
	}
	if last.Error == "" {
		a.discoverBriefly(ctx, g) // the model may be newer than the list
	}
	return a.State().vetUnlisted(g, id)
}

func (s *State) vetUnlisted(g *settings.Gateway, id string) (notes Notes, err error) {
	if s.Catalog.Find(g.Slug(id)) != nil {
		return nil, nil
	}
	notes.add("%s has not listed %s, so it is added by hand.", g.Name, id)
	switch near := s.Catalog.Find(s.Catalog.Suggest(g.Slug(id))); {
	case near == nil || near.Gateway != g.Name || !near.Listed:
	case withoutDigits(near.ID) == withoutDigits(id): // another version or size is no slip
		notes.add("The nearest that it lists is %s.", near.Slug)
	default:
		return nil, fmt.Errorf("%s does not list %q; did you mean %s? If not, add it first in the window or with `patchbay model add`", g.Name, id, near.Slug)
	}
	return notes, nil
}

func withoutDigits(id string) string {
	return strings.Join(strings.FieldsFunc(id, unicode.IsDigit), "")
}

// vetMentions refuses edits that name a model on no gateway. An unlisted one
// gets a note, as a slip in a fallback would otherwise show only in an outage.
func (a *App) vetMentions(s *settings.Settings, edits catalog.Edits) (notes Notes, err error) {
	for _, field := range catalog.SlugFields() {
		if edits[field] == "" {
			continue
		}
		state := a.stateOf(s)
		for slug := range strings.SplitSeq(edits[field], ",") {
			if _, _, err := state.Catalog.Resolve(slug); err != nil {
				return nil, &settings.FieldError{Field: field, Err: err}
			}
			if _, err := state.Model(slug); err != nil {
				notes.add("Saved, but %v", err)
			}
		}
	}
	return notes, nil
}
