package profile

import (
	"errors"
	"strings"
	"testing"
)

func TestBlanksMakeAURLAndAreReadBack(t *testing.T) {
	for _, test := range []struct{ preset, project, region, want string }{
		{"vertex", " Acme-1 ", "", "https://aiplatform.googleapis.com/v1/projects/acme-1/locations/global"},
		{"vertex", "acme", "us-east5", "https://us-east5-aiplatform.googleapis.com/v1/projects/acme/locations/us-east5"},
		{"vertex", "acme", "EU", "https://aiplatform.eu.rep.googleapis.com/v1/projects/acme/locations/eu"},
		{"bedrock", "", "eu-west-1", "https://bedrock-mantle.eu-west-1.api.aws/v1"},
	} {
		p := preset(t, test.preset)
		got, err := p.FillURL(map[string]string{"project": test.project, "region": test.region})
		again, _ := p.FillURL(p.ReadURL(got))
		if err != nil || got != test.want || again != got || PresetForURL(got) != p {
			t.Errorf("%+v: %s, then %s, %v", test, got, again, err)
		}
		if test.preset == "vertex" && p.BaseURL(got, Anthropic) != got {
			t.Errorf("%s moved to %s", got, p.BaseURL(got, Anthropic))
		}
	}
}

func TestNoBlankLeadsToAnotherHost(t *testing.T) {
	for _, region := range []string{"", "elsewhere.example/", "a@elsewhere", "elsewhere#", "us east"} {
		_, err := preset(t, "bedrock").FillURL(map[string]string{"region": region})
		if bad, ok := errors.AsType[*BlankError](err); !ok || bad.Missing != (region == "") || strings.Contains(err.Error(), "elsewhere") {
			t.Errorf("%q: %v", region, err)
		}
	}
}
