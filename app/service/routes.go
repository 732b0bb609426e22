package service

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/app/activity"
	"patchbay/app/health"
)

// followPace bounds what a follower costs under load.
const followPace = 100 * time.Millisecond

// followerWriteLimit drops a follower that has stopped reading.
const followerWriteLimit = 5 * time.Second

// routes are read-only. The proxy guards them with the token.
func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /patchbay/status", func(w http.ResponseWriter, _ *http.Request) {
		_ = writeJSON(w, s.Status())
	})
	mux.HandleFunc("GET /patchbay/activity", func(w http.ResponseWriter, _ *http.Request) {
		requests, _ := s.board.Since(0)
		_ = writeJSON(w, requests)
	})
	mux.HandleFunc("GET "+health.FollowPath, s.serveFollower)
	return mux
}

// serveFollower sends a line of JSON after each change: the status, and the
// requests that the follower has not yet seen finished.
func (s *Service) serveFollower(w http.ResponseWriter, r *http.Request) {
	changed, unsubscribe := s.notifier.subscribe()
	defer unsubscribe()
	control := http.NewResponseController(w)
	var news health.Live
	for revision := uint64(0); ; time.Sleep(followPace) {
		news.Requests, revision = s.board.Since(revision)
		news.Status = s.proxyStatus()
		_ = control.SetWriteDeadline(time.Now().Add(followerWriteLimit))
		if writeJSON(w, news) != nil || control.Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-closing(r):
			return
		case <-r.Context().Done():
			return
		}
	}
}

func writeJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.MarshalEncode(jsontext.NewEncoder(w, activity.JSON()), value, activity.JSON())
}
