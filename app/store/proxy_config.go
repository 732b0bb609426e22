package store

import (
	"context"
	"time"

	"patchbay/app/activity"
	"patchbay/app/usage"
	"patchbay/app/vault"
	"patchbay/proxy"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// ProxyConfig returns a State in the form that the proxy takes.
func (st *Store) ProxyConfig(state *State, token string, unsaved []profile.Lesson) *proxy.Config {
	chosen := state.Settings
	config := &proxy.Config{
		Token: token, Gateways: state.Gateways, Catalog: state.Catalog, AutoReviewModel: chosen.AutoReviewModel, VisionModel: chosen.VisionModel,
		Lessons: profile.MergeLessons(state.Lessons, unsaved...), StallLimit: time.Duration(chosen.StallLimit), CaptureUntil: chosen.CaptureUntil,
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

// RecordUsage records a finished request at its model's prices.
func (s *State) RecordUsage(recorder *usage.Recorder, r record.Record) {
	if r.State == record.Running {
		return
	}
	var prices catalog.Prices
	if r.Usage != nil {
		if m, _, err := s.Catalog.Resolve(activity.Model(r)); err == nil {
			prices = m.Prices
		}
	}
	recorder.Add(r, prices)
}
