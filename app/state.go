package app

import (
	"cmp"
	"errors"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// State is the home folder's content at one moment. It is shared: callers must
// not change it.
type State struct {
	Settings    *settings.Settings   // the last good ones while SettingsErr is set
	SettingsErr error                // an invalid hand edit
	DataErr     error                // the stored models or lessons cannot be read
	Catalog     *catalog.Catalog     // every model of every gateway
	Discoveries map[string]Discovery // by gateway
	Lessons     []profile.Lesson     // those that have not expired

	gateways map[string]*gateway.Gateway
}

// State reads the home folder. It touches neither keychain nor network.
func (a *App) State() *State {
	s, err := a.Home.Current()
	state := a.stateOf(s)
	state.SettingsErr = err
	return state
}

func (a *App) stateOf(s *settings.Settings) *State {
	discoveries, modelsErr := a.discoveryFile().Read()
	lessons, lessonsErr := a.lessonFile().Read()
	state := &State{
		Settings: s, DataErr: errors.Join(modelsErr, lessonsErr), Discoveries: map[string]Discovery{},
		Lessons: unexpired(lessons), gateways: map[string]*gateway.Gateway{},
	}
	input := catalog.Input{AutoReviewModel: s.AutoReviewModel, VisionModel: s.VisionModel, ShowCodexModels: s.ShowCodexModels}
	for _, g := range s.Gateways {
		state.Discoveries[g.Name] = discoveries[g.Name].validFor(g)
		source := a.sourceOf(g, state.Discoveries[g.Name].Listing)
		state.gateways[g.Name] = source.Gateway
		input.Sources = append(input.Sources, source)
	}
	if g := s.ActiveGateway(); g != nil {
		input.Active = g.Slug(g.Model)
	}
	state.Catalog = catalog.Build(input)
	return state
}

func (a *App) sourceOf(g *settings.Gateway, listing *catalog.Listing) catalog.Source {
	source := catalog.Source{Gateway: a.connect(g), Listing: listing, Edits: map[string]catalog.Edits{}}
	// A recognised server has its preset's quirks, but stays on the protocol that the user chose.
	if preset := listing.ServerPreset(); preset != nil && g.Preset == "" {
		source.Gateway.Preset, source.Gateway.Wire = preset, cmp.Or(source.Gateway.Wire, profile.Auto)
	}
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

// connect turns a gateway's settings into the means to reach it.
func (a *App) connect(g *settings.Gateway) *gateway.Gateway {
	return &gateway.Gateway{
		Name: g.Name, URL: g.URL, Preset: g.FindPreset(), Wire: profile.Wire(g.Protocol), AuthHeader: g.AuthHeader,
		Headers: g.Headers, Body: g.Body.JSON(), Proxy: g.Proxy, Flags: profile.Flags(g.Flags),
		Secrets: a.reader(gatewayHolder(g)),
	}
}
