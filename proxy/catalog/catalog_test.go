package catalog

import (
	"strings"
	"testing"
)

func twoGateways(t testing.TB) Input {
	return Input{Sources: []Source{source(t, "work", "big", "vendor/small:free", "gpt-5.5"), source(t, "home", "local")}, Active: "home/local"}
}

func TestRouting(t *testing.T) {
	reviewed, showing := twoGateways(t), twoGateways(t)
	reviewed.AutoReviewModel = "work/judge"
	showing.Active, showing.ShowCodexModels = "work", true
	for _, test := range []struct {
		input      Input
		slug, want string
		background bool
	}{
		{twoGateways(t), "patchbay", "home/local", false},
		{twoGateways(t), "work/vendor/small:free", "work/vendor/small:free", false},
		{twoGateways(t), "work/not/listed", "work/not/listed", false},
		{twoGateways(t), "gpt-5.5", "work/gpt-5.5", false},
		{twoGateways(t), "codex-auto-review", "home/local", true},
		{reviewed, "codex-auto-review", "work/judge", true},
		{showing, "patchbay", "work/big", false},
		{showing, "gpt-5.5", "work/gpt-5.5", false},
		{showing, "gpt-6-luna", "work/big", true},
	} {
		m, background, err := Build(test.input).Resolve(test.slug)
		if err != nil || m.Slug != test.want || m.Gateway+"/"+m.ID != test.want || background != test.background {
			t.Errorf("%s leads to %+v, %v, %v; want %s, %v", test.slug, m, background, err, test.want, test.background)
		}
	}
}

func TestAWrongSlugLeadsNowhere(t *testing.T) {
	for _, test := range []struct {
		input      Input
		slug, want string
	}{
		{twoGateways(t), "wurk/big", `unknown gateway "wurk" in model "wurk/big"; did you mean work/big?`},
		{twoGateways(t), "big", "did you mean work/big?"},
		{twoGateways(t), "vendor/small:free", "did you mean work/vendor/small:free?"},
		{twoGateways(t), "patchbey", "did you mean patchbay?"},
		{twoGateways(t), "gpt-5.55", "patchbay model list"},
		{twoGateways(t), "work", "unknown model"},
		{twoGateways(t), "work/", "a model id is"},
		{twoGateways(t), "", "unknown model"},
		{twoGateways(t), strings.Repeat("x", 1<<20), "unknown model"},
		{Input{}, "patchbay", "patchbay gateway add"},
		{Input{Sources: []Source{source(t, "a", "m")}, Active: "gone/m"}, "gpt-6-luna", "no model is active"},
		{Input{Sources: []Source{source(t, "a"), source(t, "b", "m")}, Active: "a"}, "patchbay", "patchbay use a/MODEL"},
	} {
		if m, _, err := Build(test.input).Resolve(test.slug); m != nil || err == nil || !strings.Contains(err.Error(), test.want) || len(err.Error()) > 400 {
			t.Errorf("%.30s: got %v, %.400v; want an error with %q", test.slug, m, err, test.want)
		}
	}
}

func TestAListingFromAnotherURLIsIgnored(t *testing.T) {
	s := source(t, "g", "old")
	s.Listing.URL = "https://former.example/v1"
	if models := Build(Input{Sources: []Source{s}}).Models(); len(models) != 0 {
		t.Errorf("got %v", models)
	}
}
