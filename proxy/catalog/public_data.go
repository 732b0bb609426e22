package catalog

import (
	_ "embed"
	"slices"
)

var (
	// shippedJSON is Catwalk's data for the providers that presets name.
	//go:embed data/public.json
	shippedJSON []byte
	// correctionsJSON holds the figures that vendors have published since, in the same form.
	//go:embed data/corrections.json
	correctionsJSON []byte
)

// PublicData is what Catwalk, a public database, says about models. It is made to be stored as JSON.
type PublicData struct {
	Date      string           `json:"date"` // such as 2026-10-28
	Providers []publicProvider `json:"providers"`
}

type publicProvider struct {
	ID     string        `json:"id"`
	Models []publicModel `json:"models"`
}

type publicModel struct {
	publicPrices
	ID           string   `json:"id"`
	Window       int      `json:"context_window,omitzero"`
	MaxOutput    int      `json:"default_max_tokens,omitzero"`
	CanReason    bool     `json:"can_reason,omitzero"`
	Levels       []string `json:"reasoning_levels,omitempty"`
	DefaultLevel string   `json:"default_reasoning_effort,omitzero"`
	SeesImages   bool     `json:"supports_attachments,omitzero"`

	priceDate string
}

// publicPrices are US dollars for a million tokens. An unknown price is zero.
type publicPrices struct {
	Input        float64 `json:"cost_per_1m_in,omitzero"`
	Output       float64 `json:"cost_per_1m_out,omitzero"`
	InputCached  float64 `json:"cost_per_1m_in_cached,omitzero"`
	OutputCached float64 `json:"cost_per_1m_out_cached,omitzero"`
}

// ModelCount returns how many models the data describes.
func (d *PublicData) ModelCount() (count int) {
	for _, provider := range d.Providers {
		count += len(provider.Models)
	}
	return count
}

// modelsByProvider holds each provider's models under its id.
type modelsByProvider map[string][]publicModel

func (d *PublicData) byProvider() modelsByProvider {
	all := modelsByProvider{}
	for _, provider := range d.Providers {
		models := slices.Clone(provider.Models)
		for i := range models {
			models[i].priceDate = d.Date
		}
		all[provider.ID] = models
	}
	return all
}

func embeddedData(text []byte) *PublicData {
	data, _ := decode[PublicData](text) // A test shows that the embedded files decode.
	return &data
}

// currentModels lays fetched data, which may be nil, over the shipped data, and corrects the result.
func currentModels(fetched *PublicData) modelsByProvider {
	shipped := embeddedData(shippedJSON)
	original, current := shipped.byProvider(), shipped.byProvider()
	if fetched != nil && fetched.Date >= shipped.Date {
		for provider, models := range fetched.byProvider() {
			current[provider] = withMissing(models, current[provider])
		}
	}
	for provider, corrections := range embeddedData(correctionsJSON).byProvider() {
		for _, correction := range corrections {
			current[provider] = corrected(current[provider], original[provider], correction)
		}
	}
	return current
}

// withMissing keeps the models that newer data has dropped, because a gateway may still serve them.
func withMissing(newer, older []publicModel) []publicModel {
	for _, model := range older {
		if indexOfModel(newer, model.ID) < 0 {
			newer = append(newer, model)
		}
	}
	return newer
}

// corrected applies a correction to the figures that are still as they were
// shipped. A figure that the public data has changed since is newer than the correction.
func corrected(models, original []publicModel, correction publicModel) []publicModel {
	i := indexOfModel(models, correction.ID)
	if i < 0 {
		return append(models, correction)
	}
	var was publicModel
	if j := indexOfModel(original, correction.ID); j >= 0 {
		was = original[j]
	}
	model := &models[i]
	if correction.Input > 0 && model.Input == was.Input {
		model.publicPrices, model.priceDate = correction.publicPrices, correction.priceDate
	}
	if correction.Window > 0 && model.Window == was.Window {
		model.Window = correction.Window
	}
	return models
}

func indexOfModel(models []publicModel, id string) int {
	return slices.IndexFunc(models, func(model publicModel) bool { return model.ID == id })
}
