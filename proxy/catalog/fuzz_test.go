package catalog

import (
	"slices"
	"testing"

	"patchbay/proxy/internal/rawjson"
)

func FuzzCheckPublicData(f *testing.F) {
	f.Add([]byte(`[{"id":"openai","models":[{"id":"m","context_window":128000,"default_max_tokens":9,"cost_per_1m_in":1.5,"reasoning_levels":["low"]}]},{"id":"x"}]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		data, err := checkPublicData(body)
		if err != nil {
			return
		}
		stored, ok := decode[PublicData](rawjson.Encode(data))
		if !ok || stored.ModelCount() != data.ModelCount() || data.ModelCount() == 0 {
			t.Fatalf("%+v is stored as %+v", data, stored)
		}
		for _, provider := range stored.Providers {
			if slices.ContainsFunc(provider.Models, isImplausible) {
				t.Fatalf("an impossible model was kept: %+v", provider)
			}
		}
	})
}
