package catalog

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/profile"
)

// bundle is Catwalk's model data. Decoding it takes milliseconds and megabytes,
// so it is loaded for one job and then dropped.
type bundle struct {
	providers map[string][]catwalk.Model
	byOwnID   map[[2]string]catwalk.Model // by provider and id, with and without its date
	byBareID  map[string]catwalk.Model
}

func loadBundle() *bundle {
	b := &bundle{providers: map[string][]catwalk.Model{}, byOwnID: map[[2]string]catwalk.Model{}, byBareID: map[string]catwalk.Model{}}
	for _, provider := range embedded.GetAll() {
		b.providers[string(provider.ID)] = provider.Models
		for _, model := range provider.Models {
			if alias := [2]string{string(provider.ID), withoutDate(model.ID)}; b.byOwnID[alias].ID == "" {
				b.byOwnID[alias] = model
			}
			b.byOwnID[[2]string{string(provider.ID), model.ID}] = model
		}
	}
	// Makers describe their own models best.
	for _, id := range []string{"anthropic", "openai", "gemini", "deepseek", "moonshot", "kimi-coding", "zai", "xai", "openrouter", "alibaba-singapore", "minimax", "fireworks", "opencode-zen", "vercel"} {
		for _, model := range b.providers[id] {
			if bareID := profile.BareID(model.ID); b.byBareID[bareID].ID == "" {
				b.byBareID[bareID] = model
			}
		}
	}
	return b
}

// values returns what the bundle knows about a model. Prices hold only at the
// provider that they were collected from, and a local server's window is
// whatever it was started with.
func (b *bundle) values(preset *profile.Preset, id string) map[string]string {
	model, ownProvider := b.find(preset, id)
	if model.ID == "" {
		return nil
	}
	values := map[string]string{modalitiesField: "text", levelsField: strings.Join(model.ReasoningLevels, ",")}
	// The bundle leaves the flag out for some providers, so any report of vision counts.
	if model.SupportsImages || !model.CanReason && b.byBareID[profile.BareID(id)].SupportsImages {
		values[modalitiesField] = "text,image"
	}
	if model.DefaultReasoningEffort != "" {
		values[defaultLevelField] = model.DefaultReasoningEffort
	}
	if preset == nil || !preset.Local {
		values[windowField] = strconv.FormatInt(model.ContextWindow, 10)
		values[maxOutputField] = strconv.FormatInt(model.DefaultMaxTokens, 10)
	}
	if ownProvider && !preset.FlatRate {
		addPrices(values, model)
	}
	return values
}

func (b *bundle) find(preset *profile.Preset, id string) (model catwalk.Model, ownProvider bool) {
	if preset != nil {
		for _, name := range []string{id, withoutDate(id)} {
			if model, ok := b.byOwnID[[2]string{preset.Bundled, name}]; ok {
				return model, true
			}
		}
	}
	return b.byBareID[profile.BareID(id)], false
}

var dateSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`) })

// withoutDate turns claude-opus-4-5-20251101 or gpt-5-2025-08-07 into its alias.
func withoutDate(id string) string { return strings.TrimSuffix(id, dateSuffix().FindString(id)) }

func addPrices(values map[string]string, model catwalk.Model) {
	in, out := model.CostPer1MIn, model.CostPer1MOut
	// The bundle writes an unknown price as zero.
	if in == 0 && out == 0 && !strings.HasSuffix(model.ID, "free") {
		return
	}
	values[inputPriceField], values[outputPriceField] = formatPrice(in), formatPrice(out)
	// Its two cache prices change places from provider to provider. A read is
	// cheaper than input, and a write is a little dearer.
	for _, price := range []float64{max(model.CostPer1MInCached, model.CostPer1MOutCached), min(model.CostPer1MInCached, model.CostPer1MOutCached)} {
		switch {
		case price > 0 && price < in:
			values[cachedPriceField] = formatPrice(price)
		case price > in && price <= 2*in && price != out:
			values[writePriceField] = formatPrice(price)
		}
	}
}

type bundleKey struct {
	preset *profile.Preset
	id     string
}

// unlistedValues remembers the bundle's answers for models that no listing
// covers, so that a change of settings or a request does not load it again.
var unlistedValues = sync.OnceValue(func() *lru.Cache[bundleKey, map[string]string] {
	cache, _ := lru.New[bundleKey, map[string]string](512)
	return cache
})

func describeUnlisted(preset *profile.Preset, id string, load func() *bundle) Listed {
	key := bundleKey{preset, id}
	values, ok := unlistedValues().Get(key)
	if !ok {
		values = load().values(preset, id)
		unlistedValues().Add(key, values)
	}
	return Listed{ID: id, Bundled: values}
}
