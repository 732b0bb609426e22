package store

import (
	"cmp"
	"errors"
	"fmt"

	"patchbay/app/activity"
	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// State is the home folder's content at one moment. It is shared: callers must
// not change it.
type State struct {
	Settings    *settings.Settings          // the last good ones while SettingsErr is set
	SettingsErr error                       // an invalid hand edit
	DataErr     error                       // the stored models or lessons cannot be read
	Catalog     *catalog.Catalog            // every model of every gateway
	Discoveries map[string]Discovery        // by gateway
	Lessons     []profile.Lesson            // those that have not expired
	Gateways    map[string]*gateway.Gateway // by name, ready to be reached
}

// State reads the home folder. It touches neither keychain nor network.
func (st *Store) State() *State {
	s, err := st.Home.Current()
	state := st.StateOf(s)
	state.SettingsErr = err
	return state
}

// StateOf returns the State that would hold with other settings.
func (st *Store) StateOf(s *settings.Settings) *State {
	discoveries, modelsErr := st.discoveryFile().Read()
	lessons, lessonsErr := st.lessonFile().Read()
	state := &State{
		Settings: s, DataErr: errors.Join(modelsErr, lessonsErr), Discoveries: map[string]Discovery{},
		Lessons: unexpired(lessons), Gateways: map[string]*gateway.Gateway{},
	}
	input := catalog.Input{AutoReviewModel: s.AutoReviewModel, VisionModel: s.VisionModel, ShowCodexModels: s.ShowCodexModels}
	input.Fetched, input.ProjectModels = st.fetchedData(), projectModels(s)
	for _, g := range s.Gateways {
		state.Discoveries[g.Name] = discoveries[g.Name].validFor(g)
		source := st.sourceOf(g, state.Discoveries[g.Name].Listing)
		source.Windows = learnedWindows(state.Lessons, g)
		state.Gateways[g.Name] = source.Gateway
		input.Sources = append(input.Sources, source)
	}
	if g := s.ActiveGateway(); g != nil {
		input.Active = g.Slug(g.Model)
	}
	state.Catalog = catalog.Build(input)
	return state
}

func (st *Store) sourceOf(g *settings.Gateway, listing *catalog.Listing) catalog.Source {
	source := catalog.Source{Gateway: st.Connect(g), Listing: listing, FormerNames: g.FormerNames, Edits: map[string]catalog.Edits{}}
	// A recognised server has its preset's quirks, and its best wire unless the user chose another.
	source.Gateway.Preset = cmp.Or(source.Gateway.Preset, listing.ServerPreset())
	if g.Model != "" {
		source.Edits[g.Model] = nil // it stays a model even if the gateway stops listing it
	}
	for id, edits := range g.Models {
		source.Edits[id] = edits
	}
	return source
}

// ActiveSlug returns the active model's slug, or "" if there is none yet.
func (s *State) ActiveSlug() string {
	if m := s.Catalog.Active(); m != nil {
		return m.Slug
	}
	return ""
}

// ModelsOf returns one gateway's models, best first, hidden ones too.
func (s *State) ModelsOf(gateway string) []*catalog.Model {
	var models []*catalog.Model
	for _, m := range s.Catalog.Models() {
		if m.Gateway == gateway {
			models = append(models, m)
		}
	}
	return models
}

// Connect turns a gateway's settings into the means to reach it.
func (st *Store) Connect(g *settings.Gateway) *gateway.Gateway {
	connected := &gateway.Gateway{
		Name: g.Name, URL: g.URL, Preset: g.FindPreset(), Wire: profile.Wire(g.Protocol), AuthHeader: g.AuthHeader,
		Headers: g.Headers, Body: g.Body.JSON(), Proxy: g.Proxy, Flags: profile.Flags(g.Flags),
		Secrets: st.Vault.Reader(vault.ForGateway(g)), Refresh: st.Vault.Refresher(vault.ForGateway(g)), Certificates: vault.Certificates(g.SignIn),
		Encodings: st.encodings(),
	}
	if g.IsPlan() {
		st.lendLogin(connected)
	}
	return connected
}

// Model finds a model by its slug, or the active one by "patchbay".
func (s *State) Model(slug string) (*catalog.Model, error) {
	if slug == catalog.ActiveSlug {
		m, _, err := s.Catalog.Resolve(slug)
		return m, err
	}
	g, id, err := s.Settings.Split(slug)
	if err != nil {
		return nil, s.Suggest(err, slug)
	}
	if m := s.Catalog.Find(g.Slug(id)); m != nil {
		return m, nil
	}
	return nil, s.Suggest(fmt.Errorf("%s has no model %q", g.Name, id), slug)
}

// Suggest adds to err the slug that the user may have meant.
func (s *State) Suggest(err error, typed string) error {
	if meant := s.Catalog.Suggest(typed); meant != "" && meant != catalog.ActiveSlug {
		return fmt.Errorf("%w; did you mean %s?", err, meant)
	}
	return err
}

// FreeName returns wanted, or wanted with a number if a gateway has that name.
func (s *State) FreeName(wanted string) string {
	name := wanted
	for n := 2; s.Settings.Find(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// Health is what the latest request or discovery showed of a gateway. Its time
// is zero if nothing is known.
func (s *State) Health(gateway string, traffic activity.Summary) activity.Health {
	request, discovery := traffic.Health[gateway], s.Discoveries[gateway]
	// A list of models proves less than a request: many gateways serve it to
	// anyone, and some to no one. It can show only that a gateway that could not be
	// reached is back.
	recovered := request.Fault == record.Outage && request.Status == 0 && discovery.Fault == "" && discovery.At.After(request.At)
	switch {
	case !request.At.IsZero() && !recovered:
		return request
	case discovery.Fault == record.Refused:
		return activity.Health{}
	}
	return activity.Health{Fault: discovery.Fault, Error: discovery.Error, At: discovery.At}
}
