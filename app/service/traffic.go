package service

import (
	"net/http"
	"strings"

	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/internal/watch"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

func (s *Service) serve(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/v1/") {
		s.refresher.wakeIfDue()
	}
	s.handlers.RLock()
	defer s.handlers.RUnlock()
	// A follower stays for as long as a window is open, and is no sign of work.
	if r.URL.Path != health.FollowPath {
		s.memory.requestBegan()
		defer s.memory.requestEnded()
	}
	s.proxy.ServeHTTP(w, r)
}

// observe takes each state of a request from the proxy.
func (s *Service) observe(r record.Record) {
	if first := s.board.Observe(r); first || r.State != record.Running {
		s.report(saveActivity, s.history.Save(r))
	}
	s.usage.Add(r)
	if r.FirstToken > 0 || r.State == record.Completed {
		if m := s.Current().Catalog.Find(activity.Model(r)); m != nil && m.WindowUnconfirmed() {
			s.refresher.confirmWindow(m)
		}
	}
	s.notifier.notify()
}

func (s *Service) learn(lesson profile.Lesson) {
	s.lessons.add(lesson)
	watch.Signal(s.wake)
}

func (s *Service) saveLessons() { s.report(saveLessons, s.lessons.flush(s.store.SaveLessons)) }
