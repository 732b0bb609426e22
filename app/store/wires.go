package store

import (
	"slices"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

// WireOf returns the wire that a model's next request goes over, and why.
func (s *State) WireOf(m *catalog.Model) catalog.WireChoice {
	g := s.Gateways[m.Gateway]
	return m.ChooseWire(slices.DeleteFunc(slices.Clone(s.Lessons), func(l profile.Lesson) bool { return l.Gateway != g.Name || l.URL != g.URL }))
}

// WireOfGateway is WireOf for a gateway's chosen model. It returns the zero value if there is none.
func (s *State) WireOfGateway(g *settings.Gateway) catalog.WireChoice {
	if g == nil {
		return catalog.WireChoice{}
	}
	if m := s.Catalog.Find(g.Slug(g.Model)); m != nil {
		return s.WireOf(m)
	}
	return catalog.WireChoice{}
}

// SaveMissingWires remembers which wires a gateway lacks. That replaces what
// earlier requests taught about its wires, if the gateway has changed since.
func (st *Store) SaveMissingWires(gateway string, missing []profile.Wire) error {
	changed := false
	err := st.discoveryFile().Update(func(all *map[string]Discovery) {
		if listing := (*all)[gateway].Listing; listing != nil {
			changed = !slices.Equal(listing.Lacks, missing)
			listing.Lacks = missing
		}
	})
	if err != nil {
		return err
	}
	return st.lessonFile().Update(func(lessons *[]profile.Lesson) {
		*lessons = slices.DeleteFunc(*lessons, func(l profile.Lesson) bool {
			return l.Gateway == gateway && l.Flag == profile.WireFlag && (changed || slices.Contains(missing, profile.Wire(l.Value)))
		})
	})
}
