package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRefusedKeyIsRenewedOnce(t *testing.T) {
	for name, test := range map[string]struct {
		renewed          string
		status, requests int
	}{
		"the new key works":       {"second-token", http.StatusOK, 2},
		"the new key is refused":  {"third-token", http.StatusUnauthorized, 2},
		"the key stays the same":  {"first-token", http.StatusUnauthorized, 1},
		"there is no key anymore": {"", 0, 1},
	} {
		requests, reads, current := make(chan struct{}, 9), 0, "first-token"
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests <- struct{}{}
			if r.Header.Get("Authorization") != "Bearer second-token" {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		g := &Gateway{URL: server.URL, Refresh: func(context.Context, string) { current = test.renewed }}
		g.Secrets = func(context.Context) (Secrets, error) {
			reads++
			if current == "" {
				return Secrets{}, errors.New("sign in again")
			}
			return Secrets{Key: current}, nil
		}
		status, _, err := post(t, g, "{}")
		if setup, failed := errors.AsType[*SetupError](err); status != test.status || len(requests) != test.requests || (failed && setup.Key) != (current == "") {
			t.Errorf("%s: %d after %d requests, %v", name, status, len(requests), err)
		}
		if got := g.Redact(t.Context(), "first-token "+current); strings.Contains(got, "token") || reads != 2 {
			t.Errorf("%s: redacted to %q, with %d reads of the key", name, got, reads)
		}
		server.Close()
	}
}
