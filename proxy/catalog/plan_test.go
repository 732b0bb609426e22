package catalog

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest/plantest"
)

func TestThePlansOwnEntriesReachCodex(t *testing.T) {
	plan := plantest.Start(t, &plantest.Backend{})
	preset, _ := profile.FindPreset(profile.PlanPreset)
	g := &gateway.Gateway{
		Name: "plan", URL: plan.URL, Preset: preset,
		CodexVersion: func(context.Context) (string, error) { return "0.177.4-alpha.1", nil },
		Secrets: func(context.Context) (gateway.Secrets, error) {
			return gateway.Secrets{Key: plan.Tokens()[0], Headers: map[string]string{"Chatgpt-Account-Id": plantest.AccountID}}, nil
		},
	}
	fresh, err := Discover(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	stored := new(Listing)
	if sample, _ := os.ReadFile("testdata/plan-listing-v1.json"); json.Unmarshal(sample, stored) != nil {
		t.Fatal("the stored sample does not open")
	}
	stored.URL = g.URL
	for _, listing := range []*Listing{fresh, stored} {
		c := Build(Input{Active: "plan", Sources: []Source{{Gateway: g, Listing: listing, Edits: map[string]Edits{plantest.PlainModel: {windowField: "100k"}}}}})
		var document bytes.Buffer
		if err := c.WriteDocument(&document); err != nil || c.Active().ID != plantest.LiteModel {
			t.Fatalf("error %v, active %s", err, c.Active().ID)
		}
		page, _ := parsePage(document.Bytes())
		entries := map[string]string{}
		for _, e := range page.entries {
			text, _ := json.Marshal(e.object)
			entries[e.id()] = string(text)
		}
		lite := []string{`"a_field_from_the_future":{"kept":true}`, "lite model's own instructions", "uses more of the plan", `"Thorough"`, `"use_responses_lite":true`}
		for slug, parts := range map[string][]string{
			ActiveSlug: lite, "plan/" + plantest.LiteModel: lite,
			"plan/" + plantest.PlainModel: {`"supported_in_api":true`, `"context_window":100000`, "own words for medium"},
		} {
			for _, part := range parts {
				if !strings.Contains(entries[slug], part) || strings.Contains(entries[slug], `"upgrade"`) {
					t.Errorf("%s lacks %s, or has an upgrade: %s", slug, part, entries[slug])
				}
			}
		}
	}
}
