package proxytest

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// Search is a scripted search service. It answers as Tavily (POST /search),
// SearXNG (GET /search) and Brave (GET /web/search), under any base path.
type Search struct {
	Key    string // what Tavily and Brave require
	Pages  []Page // the results of every query
	Status int    // if set, every query fails with it

	URL string // set by StartSearch

	mu      sync.Mutex
	queries []string
}

// Page is a search result.
type Page struct{ Title, URL, Snippet string }

// StartSearch serves s on loopback until the test ends.
func StartSearch(t testing.TB, s *Search) *Search {
	s.URL = serve(t, s)
	return s
}

// Queries returns what has been searched for.
func (s *Search) Queries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queries)
}

func (s *Search) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	query, snippet, envelope := in.URL.Query().Get("q"), "content", `{"results":%s}`
	var allowed bool
	switch {
	case !strings.HasSuffix(in.URL.Path, "/search"):
		http.NotFound(w, in)
		return
	case in.Method == http.MethodPost:
		body, _ := io.ReadAll(in.Body) // A cut body has no query, and is refused below.
		query = plain(decode[map[string]jsontext.Value](body)["query"])
		allowed = in.Header.Get("Authorization") == "Bearer "+s.Key
	case strings.HasSuffix(in.URL.Path, "/web/search"):
		snippet, envelope = "description", `{"type":"search","web":{"results":%s}}`
		allowed = in.Header.Get("X-Subscription-Token") == s.Key
	default:
		allowed = in.URL.Query().Get("format") == "json"
	}
	s.mu.Lock()
	s.queries = append(s.queries, query)
	s.mu.Unlock()
	switch {
	case !allowed:
		http.Error(w, "unauthorized", http.StatusUnauthorized)
	case query == "":
		http.Error(w, "no query", http.StatusBadRequest)
	case s.Status != 0:
		http.Error(w, http.StatusText(s.Status), s.Status)
	default:
		var results []jsontext.Value
		for _, page := range s.Pages {
			results = append(results, fill(`{"title":%s,"url":%s,%s:%s}`, page.Title, page.URL, snippet, page.Snippet))
		}
		writeJSON(w, http.StatusOK, fill(envelope, results))
	}
}
