package catalog

import (
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/gateway"
)

func TestTheActiveEntryOffersWhatProjectsModelsTake(t *testing.T) {
	input := Input{Active: "g/plain", Sources: []Source{{Gateway: &gateway.Gateway{Name: "g", URL: "https://g.example/v1"}, Edits: map[string]Edits{
		"plain": {"input_modalities": "text", "supported_reasoning_levels": "medium,high"},
		"rich":  {"input_modalities": "text,image", "supported_reasoning_levels": "low,medium,max"},
	}}}}
	for want, projectModels := range map[string][]string{"text medium high": nil, "text image low medium high max": {"g/rich", ""}} {
		input.ProjectModels = projectModels
		c := Build(input)
		entry := c.activeEntry()
		got := slices.Clone(entry.InputModalities)
		for _, level := range entry.Levels {
			got = append(got, level.Effort)
		}
		if strings.Join(got, " ") != want || c.Active().SeesImages() {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
