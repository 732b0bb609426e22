// Package proxy serves Codex's Responses API from any gateway. It knows no disk,
// keychain or user interface: settings come in as a Config, and what happens
// goes out through function fields.
package proxy

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"patchbay/proxy/budget"
	"patchbay/proxy/internal/replay"
	"patchbay/proxy/internal/vision"
	"patchbay/proxy/profile"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

// Server is the proxy's HTTP handler. It needs SetConfig before its first
// request; every field may be nil, and none may change afterwards.
type Server struct {
	// Observe gets each request at its start, at its first token, and once with a final State. It must not block.
	Observe func(record.Record)
	// Learn gets each new lesson, to store it. It must not block.
	Learn func(profile.Lesson)
	// Capture gets redacted bodies until Config.CaptureUntil.
	Capture func(id uint64, part string, body []byte)
	// FindModel is called when the active gateway has no model yet. It returns after SetConfig, or says why there is none.
	FindModel func(context.Context) error
	// Rediscover asks a gateway for its models before a request is refused over what it said earlier. It returns after SetConfig.
	Rediscover func(ctx context.Context, gateway string)
	// Descriptions keeps what the vision model has said of images across restarts.
	Descriptions vision.Store
	// Origins keeps which gateway made each piece of unmarked reasoning state across restarts.
	Origins replay.Store
	// Disk lets the proxy tell which project a thread works in, also after a restart.
	Disk project.Disk
	// Ledger counts what is spent against Config.Budgets.
	Ledger *budget.Ledger
	// Status serves GET /patchbay/..., behind the same guard as the rest.
	Status http.Handler
	Log    *slog.Logger

	config   atomic.Pointer[Config]
	lastID   atomic.Uint64
	initOnce sync.Once
	memory   *memory
	warmer   warmer
}

// ContinueIDs makes the ids of requests go on from last, which an earlier run gave.
// It must be called before the first request.
func (s *Server) ContinueIDs(last uint64) { s.lastID.Store(last) }

// SetConfig makes config the one for every request that starts from now on.
func (s *Server) SetConfig(config *Config) {
	s.initOnce.Do(func() { s.memory = newMemory(s) })
	s.memory.lessons.Replace(config.Lessons)
	if older := s.config.Swap(config); older != nil {
		s.memory.health.SettingsChanged(config.editedSince(older))
		s.warmer.sawConfig(older, config)
	}
}

func (s *Server) learn(lesson profile.Lesson) {
	if s.Learn != nil {
		s.Learn(lesson)
	}
}

func (s *Server) logger() *slog.Logger {
	if s.Log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return s.Log
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	config := s.config.Load()
	if !isLocal(r) {
		refuse(w, http.StatusForbidden, "Patchbay serves programs on this computer only, not web pages or other hosts.")
		return
	}
	route := r.Method + " " + strings.TrimSuffix(r.URL.Path, "/")
	switch {
	case route == "GET /patchbay/hello":
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, Proof(config.Token, r.URL.Query().Get("nonce")))
	case !hasToken(r, config.Token):
		refuse(w, http.StatusUnauthorized, "This request lacks Patchbay's local token. `patchbay token` prints it, and `patchbay codex configure` sets Codex up to send it.")
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		refuse(w, http.StatusUpgradeRequired, "Patchbay streams over HTTP, not WebSocket.")
	case route == "POST /v1/responses", route == "POST /v1/responses/compact":
		s.warmer.sawTurn()
		s.respond(w, r, config, route != "POST /v1/responses")
	case isPlanTool(route):
		s.servePlanTool(w, r, config)
	case route == "GET /v1/models":
		s.warmer.sawList(config)
		serveModels(w, r, config)
	case strings.HasPrefix(route, "GET /patchbay/") && s.Status != nil:
		s.Status.ServeHTTP(w, r)
	case r.URL.Path == "/v1/responses", r.URL.Path == "/v1/responses/compact", r.URL.Path == "/v1/models":
		refuse(w, http.StatusMethodNotAllowed, "This path does not take that method.")
	default:
		refuse(w, http.StatusNotFound, "Patchbay serves POST /v1/responses, POST /v1/responses/compact and GET /v1/models.")
	}
}

func serveModels(w http.ResponseWriter, r *http.Request, config *Config) {
	etag := config.Catalog.ETag()
	w.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = config.Catalog.WriteDocument(w) // a client that has gone needs no answer
}
