package editor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/catalog"
)

// checkSlug accepts a model that its gateway does not list, with a note, since many
// lists are incomplete. It refuses one that looks like a slip for a listed one.
func (e *Editor) checkSlug(ctx context.Context, slug string) (notes Notes, err error) {
	s, err := e.home.Load()
	if err != nil {
		return nil, err
	}
	g, id, err := s.Split(slug)
	if err != nil {
		return nil, e.store.StateOf(s).Suggest(err, slug)
	}
	if id == g.Model || g.Models[id] != nil {
		return nil, nil
	}
	last := e.store.LastDiscovery(g)
	if last.Listing != nil && slices.ContainsFunc(last.Listing.Models, func(m catalog.Listed) bool { return m.ID == id }) {
		return nil, nil
	}
	if last.Error == "" {
		e.discoverBriefly(ctx, g) // The model may be newer than the list.
	}
	return checkUnlisted(e.store.State(), g, id)
}

func checkUnlisted(s *store.State, g *settings.Gateway, id string) (notes Notes, err error) {
	if s.Catalog.Find(g.Slug(id)) != nil {
		return nil, nil
	}
	notes.add("%s has not listed %s, so it is added by hand.", g.Name, id)
	switch near := s.Catalog.Find(s.Catalog.Suggest(g.Slug(id))); {
	case near == nil || near.Gateway != g.Name || !near.Listed:
	case withoutDigits(near.ID) == withoutDigits(id): // Another version or size is not a typing mistake.
		notes.add("The nearest that it lists is %s.", near.Slug)
	default:
		return nil, remedy.Remedy{Action: remedy.AddModel, Gateway: g.Name}.For(fmt.Errorf("%s does not list %q; did you mean %s?", g.Name, id, near.Slug))
	}
	return notes, nil
}

func withoutDigits(id string) string {
	return strings.Join(strings.FieldsFunc(id, unicode.IsDigit), "")
}

// checkMentionedModels refuses edits that name a model on no gateway. An unlisted one
// gets a note, as a slip in a fallback would otherwise show only in an outage.
func (e *Editor) checkMentionedModels(s *settings.Settings, edits catalog.Edits) (notes Notes, err error) {
	for _, field := range catalog.SlugFields() {
		if edits[field] == "" {
			continue
		}
		state := e.store.StateOf(s)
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
