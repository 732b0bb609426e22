package catalog

import (
	"os"
	"strings"
	"testing"

	"patchbay/proxy/profile"
)

func TestTheManualNamesEveryFieldAndPreset(t *testing.T) {
	names := map[string][]string{}
	for _, field := range Fields() {
		if !field.Quirk {
			names["models.md"] = append(names["models.md"], field.Name)
		}
	}
	for _, preset := range profile.Presets() {
		names["gateways.md"] = append(names["gateways.md"], preset.ID)
	}
	for page, wanted := range names {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range wanted {
			if !strings.Contains(string(text), "`"+name+"`") {
				t.Errorf("%s does not name %s", page, name)
			}
		}
	}
}
