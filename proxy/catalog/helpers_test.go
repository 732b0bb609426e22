package catalog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

const testKey = "sk-test-0123456789"

// routes answer by request URI, or by "URI BODY" for a POST. Anything else is a 404.
type routes map[string]string

func (r routes) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	answer, ok := r[strings.TrimSpace(request.RequestURI+" "+string(body))]
	if !ok {
		w.WriteHeader(http.StatusNotFound)
	}
	fmt.Fprint(w, answer)
}

func serve(t testing.TB, preset string, handler http.Handler) *gateway.Gateway {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	g := offline(t, "g", preset)
	g.URL = server.URL + "/v1"
	g.Secrets = func(context.Context) (gateway.Secrets, error) { return gateway.Secrets{Key: testKey}, nil }
	return g
}

// offline is a gateway that has no address, and so is never asked.
func offline(t testing.TB, name, preset string) *gateway.Gateway {
	t.Helper()
	g := &gateway.Gateway{Name: name}
	if preset != "" {
		var err error
		if g.Preset, err = profile.FindPreset(preset); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// discovered builds the catalog of one gateway, g, from its listing as the app stores it.
func discovered(t testing.TB, preset string, handler http.Handler) *Catalog {
	t.Helper()
	g := serve(t, preset, handler)
	listing, err := Discover(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(listing)
	if err != nil {
		t.Fatal(err)
	}
	var loaded Listing
	if err := json.Unmarshal(stored, &loaded); err != nil {
		t.Fatal(err)
	}
	g.Preset = cmp.Or(g.Preset, loaded.ServerPreset())
	return Build(Input{Sources: []Source{{Gateway: g, Listing: &loaded}}, Active: "g"})
}

func listOf(ids ...string) routes {
	return routes{"/v1/models": `{"data":[{"id":"` + strings.Join(ids, `"},{"id":"`) + `"}]}`}
}

func source(t testing.TB, name string, ids ...string) Source {
	s := Source{Gateway: offline(t, name, ""), Listing: &Listing{}}
	for _, id := range ids {
		s.Listing.Models = append(s.Listing.Models, Listed{ID: id})
	}
	return s
}

func resolve(t testing.TB, c *Catalog, slug string) *Model {
	t.Helper()
	m, _, err := c.Resolve(slug)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// expect checks fields written as "name=value" or "name=value@origin", separated by semicolons.
func expect(t *testing.T, m *Model, want string) {
	t.Helper()
	values := map[string]Value{}
	for _, value := range m.Values() {
		values[value.Field.Name] = value
	}
	for claim := range strings.SplitSeq(want, "; ") {
		name, rest, _ := strings.Cut(claim, "=")
		text, origin, hasOrigin := strings.Cut(rest, "@")
		if got, ok := values[name]; !ok || got.Text != text || hasOrigin && got.Origin != Origin(origin) {
			t.Errorf("%s: %s=%s@%s, want %s", m.Slug, name, got.Text, got.Origin, claim)
		}
	}
}

func visibleIDs(c *Catalog) []string {
	var ids []string
	for _, m := range c.Models() {
		if m.Visible() {
			ids = append(ids, m.ID)
		}
	}
	return ids
}
