package catalog

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

type parsedDocument struct {
	Data   []openAIEntry `json:"data"`
	Models []codexEntry  `json:"models"`
}

func parseDocument(t *testing.T, input Input) (document parsedDocument, bySlug map[string]codexEntry, listed []string) {
	t.Helper()
	if err := json.Unmarshal(written(Build(input)), &document); err != nil {
		t.Fatal(err)
	}
	bySlug = map[string]codexEntry{}
	for _, entry := range document.Models {
		if bySlug[entry.Slug].Slug != "" {
			t.Errorf("%s is there twice", entry.Slug)
		}
		bySlug[entry.Slug] = entry
		if entry.Visibility == "list" {
			listed = append(listed, entry.Slug)
		}
	}
	return document, bySlug, listed
}

func TestDocument(t *testing.T) {
	input := twoGateways(t)
	input.Sources[0].Edits = map[string]Edits{"big": {"visibility": "hide"}}
	input.Sources[1].Edits = map[string]Edits{"local": {"context_window": "48k", "input_modalities": "text"}}
	document, bySlug, listed := parseDocument(t, input)
	if diff := cmp.Diff([]string{"patchbay", "work/vendor/small:free", "work/gpt-5.5", "home/local"}, listed); diff != "" {
		t.Error(diff)
	}
	for _, slug := range []string{"patchbay", "home/local", "gpt-6-luna", "codex-auto-review"} {
		if entry := bySlug[slug]; entry.ContextWindow != 48000 || len(entry.InputModalities) != 1 || entry.AutoReviewModel != slug || !entry.IncludeSkills {
			t.Errorf("%s does not carry the active model's metadata: %+v", slug, entry)
		}
	}
	if last := document.Data[len(document.Data)-1]; len(document.Data) != len(listed) || last != (openAIEntry{ID: "home/local", Object: "model", OwnedBy: "home", MaxModelLen: 48000}) {
		t.Errorf("data is %+v", document.Data)
	}
	if name := bySlug["patchbay"].DisplayName; name != "home/local via Patchbay" {
		t.Errorf("Codex's footer would say %q", name)
	}
	if bySlug["work/big"].Visibility != "hide" {
		t.Error("a hidden model should keep its entry")
	}

	input.VisionModel, input.AutoReviewModel, input.ShowCodexModels = "work/big", "work/judge", true
	_, bySlug, listed = parseDocument(t, input)
	if !slices.Contains(bySlug["patchbay"].InputModalities, "image") || Build(input).Active().SeesImages() {
		t.Error("with a vision model, Codex should attach images that the model itself does not see")
	}
	if bySlug["home/local"].AutoReviewModel != "work/judge" || bySlug["work/judge"].Slug == "" {
		t.Error("the review model should be named and described")
	}
	if !slices.Contains(listed, "gpt-6-sol") || slices.Contains(listed, "codex-auto-review") {
		t.Errorf("with Codex's models shown, the picker has %v", listed)
	}
}

func TestAnEmptyCatalogStillListsTheActiveSlug(t *testing.T) {
	if _, _, listed := parseDocument(t, Input{}); !slices.Equal(listed, []string{"patchbay"}) {
		t.Errorf("got %v", listed)
	}
}

func TestETagFollowsTheDocument(t *testing.T) {
	switched := twoGateways(t)
	switched.Active = "work/big"
	if first := Build(twoGateways(t)).ETag(); first != Build(twoGateways(t)).ETag() || first == Build(switched).ETag() || first[0] != '"' {
		t.Errorf("the tag %s should be quoted, stable, and change with the active model", first)
	}
}

func TestAHugeCatalogKeepsWhatTheUserSees(t *testing.T) {
	huge := source(t, "huge", modelIDs(4000)...)
	huge.Edits = map[string]Edits{"vendor/model-3999": {"comp_hash": "1"}}
	input := Input{Sources: []Source{huge, source(t, "home", "local")}}
	_, bySlug, _ := parseDocument(t, input)
	if size := len(written(Build(input))); size > 10e6 || bySlug["home/local"].Slug == "" || bySlug["huge/vendor/model-3999"].Slug == "" {
		t.Errorf("%d bytes with %d entries", size, len(bySlug))
	}
}

func TestChosenReviewerBeatsTheGatewaysOwn(t *testing.T) {
	s := source(t, "g", "main", "theirs", "mine")
	s.Listing.Models[0].Reported = map[string]string{reviewField: "theirs"}
	for chosen, want := range map[string]string{"": "g/theirs", "g/mine": "g/mine"} {
		c := Build(Input{Sources: []Source{s}, AutoReviewModel: chosen})
		if got := c.entry("g/main", c.Find("g/main")).AutoReviewModel; got != want {
			t.Errorf("with %q chosen, %s reviews", chosen, got)
		}
	}
}

func written(c *Catalog) []byte {
	var body bytes.Buffer
	_ = c.WriteDocument(&body)
	return body.Bytes()
}

func modelIDs(count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprint("vendor/model-", i)
	}
	return ids
}

func largeInput(b *testing.B) Input {
	s := source(b, "g", modelIDs(2000)...)
	for i := range s.Listing.Models {
		s.Listing.Models[i].Reported = map[string]string{"display_name": "Model", "context_window": "131072", "input_modalities": "text", "input_price": "0.3", "output_price": "1.2"}
	}
	return Input{Sources: []Source{s}, Active: "g"}
}

func BenchmarkBuild2000(b *testing.B) {
	input := largeInput(b)
	for b.Loop() {
		Build(input)
	}
}

func BenchmarkBuildAndWrite2000(b *testing.B) {
	input := largeInput(b)
	for b.Loop() {
		_ = Build(input).WriteDocument(io.Discard)
	}
}

func BenchmarkServe2000(b *testing.B) {
	c := Build(largeInput(b))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", c.ETag())
		_ = c.WriteDocument(w)
	}))
	defer server.Close()
	b.SetBytes(int64(len(written(c))))
	for b.Loop() {
		response, err := server.Client().Get(server.URL)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := io.Copy(io.Discard, response.Body); err != nil {
			b.Fatal(err)
		}
		response.Body.Close()
	}
}

func BenchmarkLoadBundle(b *testing.B) {
	for b.Loop() {
		loadBundle(nil)
	}
}
