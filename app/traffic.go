package app

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"patchbay/app/activity"
	"patchbay/app/usage"
	"patchbay/proxy"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// config is a State as the proxy takes it.
func (a *App) config(state *State, token string, unsaved []profile.Lesson) *proxy.Config {
	s := state.Settings
	config := &proxy.Config{
		Token: token, Gateways: state.gateways, Catalog: state.Catalog, AutoReviewModel: s.AutoReviewModel, VisionModel: s.VisionModel,
		Lessons: withLessons(state.Lessons, unsaved), StallLimit: time.Duration(s.StallLimit), CaptureUntil: s.CaptureUntil,
	}
	if s.Search.Provider == "" {
		return config
	}
	config.Search = &search.Client{Provider: s.Search.Provider, URL: s.Search.URL}
	if read := a.reader(searchHolder(&s.Search)); read != nil {
		config.Search.Key = func(ctx context.Context) (string, error) {
			secrets, err := read(ctx)
			return secrets.Key, err
		}
	}
	return config
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/v1/") && s.refresher.isDue() {
		poke(s.wake)
	}
	s.handlers.RLock()
	defer s.handlers.RUnlock()
	defer s.idle.touch()
	s.proxy.ServeHTTP(w, r)
}

func (s *Service) observe(r record.Record) {
	s.board.Observe(r)
	state := s.state.Load()
	state.charge(s.usage, r)
	if r.FirstToken > 0 || r.State == record.Completed {
		if m := state.Catalog.Find(activity.Model(r)); m != nil && m.WindowUnconfirmed() {
			s.confirmWindow(m)
		}
	}
	s.notify()
}

// charge records a finished request at its model's prices.
func (s *State) charge(recorder *usage.Recorder, r record.Record) {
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

func (s *Service) learn(lesson profile.Lesson) {
	s.mu.Lock()
	s.unsaved = append(s.unsaved, lesson)
	s.mu.Unlock()
	poke(s.wake)
}

// saveLearned keeps lessons in memory for as long as the disk refuses them.
func (s *Service) saveLearned() {
	s.mu.Lock()
	fresh := slices.Clone(s.unsaved)
	s.mu.Unlock()
	err := s.saveLessons(fresh)
	if s.setProblem(learning, err); err != nil {
		return
	}
	s.mu.Lock()
	s.unsaved = s.unsaved[len(fresh):]
	s.mu.Unlock()
}
