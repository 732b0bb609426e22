package store

import (
	"context"
	"time"

	"patchbay/app/vault"
	"patchbay/proxy"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// ProxyConfig returns a State in the form that the proxy takes.
func (st *Store) ProxyConfig(state *State, token string, unsaved []profile.Lesson) *proxy.Config {
	chosen := state.Settings
	config := &proxy.Config{
		Token: token, Gateways: state.gatewaysForProxy(), Catalog: state.Catalog, AutoReviewModel: chosen.AutoReviewModel, VisionModel: chosen.VisionModel,
		Lessons: profile.MergeLessons(state.Lessons, unsaved...), StallLimit: time.Duration(chosen.StallLimit), WaitLimit: time.Duration(chosen.WaitLimit),
		CaptureUntil: chosen.CaptureUntil, SubagentModel: chosen.SubagentModel, BackgroundModel: chosen.BackgroundModel,
		Projects: state.Rules(), Budgets: chosen.Budgets(),
	}
	if chosen.Search.Provider == "" {
		return config
	}
	config.Search = &search.Client{Provider: chosen.Search.Provider, URL: chosen.Search.URL}
	if read := st.Vault.Reader(vault.ForSearch(&chosen.Search)); read != nil {
		config.Search.Key = func(ctx context.Context) (string, error) {
			secrets, err := read(ctx)
			return secrets.Key, err
		}
	}
	return config
}

// gatewaysForProxy adds what the proxy needs in order to decide whether a gateway is worth waiting for.
func (s *State) gatewaysForProxy() map[string]*gateway.Gateway {
	gateways := map[string]*gateway.Gateway{}
	for _, saved := range s.Settings.Gateways {
		g, discovery := *s.Gateways[saved.Name], s.Discoveries[saved.Name]
		g.Revision = Fingerprint(saved)
		// A server that has no list of models still shows that it is there by refusing one.
		g.HasAnswered = discovery.Listing != nil && (!discovery.Listing.Assumed || g.Preset != nil && g.URL == g.Preset.URL) || discovery.Fault == record.Refused
		gateways[saved.Name] = &g
	}
	return gateways
}
