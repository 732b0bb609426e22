package catalog

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"patchbay/proxy/profile"
)

// priceDateKey holds the day on which bundled prices were true. It is not a field.
const priceDateKey = "price_date"

// bundle is the public model data, indexed. Decoding it takes milliseconds and
// a megabyte, so it is loaded for one job and then dropped.
type bundle struct {
	providers modelsByProvider
	byOwnID   map[[2]string]publicModel // by provider and id, with and without its date
	byBareID  map[string]publicModel
}

// loadBundle takes the data that the user has fetched, or nil.
func loadBundle(fetched *PublicData) *bundle {
	b := &bundle{providers: currentModels(fetched), byOwnID: map[[2]string]publicModel{}, byBareID: map[string]publicModel{}}
	for provider, models := range b.providers {
		for _, model := range models {
			if alias := [2]string{provider, withoutDate(model.ID)}; b.byOwnID[alias].ID == "" {
				b.byOwnID[alias] = model
			}
			b.byOwnID[[2]string{provider, model.ID}] = model
		}
	}
	// The makers come first, because they describe their own models best.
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
	values := map[string]string{modalitiesField: "text", levelsField: strings.Join(model.Levels, ",")}
	// The bundle leaves the flag out for some providers, so any report of vision counts.
	if model.SeesImages || !model.CanReason && b.byBareID[profile.BareID(id)].SeesImages {
		values[modalitiesField] = "text,image"
	}
	// The dearest levels are for the user to choose.
	if model.DefaultLevel != "" && model.DefaultLevel != "xhigh" && model.DefaultLevel != "max" {
		values[defaultLevelField] = model.DefaultLevel
	}
	if preset == nil || !preset.Local {
		values[windowField] = strconv.Itoa(model.Window)
		values[maxOutputField] = strconv.Itoa(model.MaxOutput)
	}
	if ownProvider && !preset.FlatRate {
		addPrices(values, model)
	}
	return values
}

func (b *bundle) find(preset *profile.Preset, id string) (model publicModel, ownProvider bool) {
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

func addPrices(values map[string]string, model publicModel) {
	in, out := model.Input, model.Output
	// The bundle writes an unknown price as zero.
	if in == 0 && out == 0 && !strings.HasSuffix(model.ID, "free") {
		return
	}
	values[inputPriceField], values[outputPriceField], values[priceDateKey] = formatPrice(in), formatPrice(out), model.priceDate
	// Its two cache prices change places from provider to provider. A read is
	// cheaper than input, and a write is a little dearer.
	for _, price := range []float64{max(model.InputCached, model.OutputCached), min(model.InputCached, model.OutputCached)} {
		switch {
		case price > 0 && price < in:
			values[cachedPriceField] = formatPrice(price)
		case price > in && price <= 2*in && price != out:
			values[writePriceField] = formatPrice(price)
		}
	}
}

// FetchedData leads to the public data that the user has fetched. The zero value means that there is none.
type FetchedData struct {
	Stamp string             // changes whenever the data does
	Load  func() *PublicData // is called only when the data is needed, and may return nil
}

func (f FetchedData) bundle() *bundle {
	if f.Load == nil {
		return loadBundle(nil)
	}
	return loadBundle(f.Load())
}

// bundleLookup describes the models that no listing covers. It loads the bundle at most once.
type bundleLookup struct {
	stamp string
	load  func() *bundle
}

func (f FetchedData) lookup() bundleLookup { return bundleLookup{f.Stamp, sync.OnceValue(f.bundle)} }

type bundleKey struct {
	preset    *profile.Preset
	id, stamp string
}

// lookedUp remembers the answers of every bundleLookup, so that a change of
// settings or a request does not load the bundle again.
var lookedUp = sync.OnceValue(func() *lru.Cache[bundleKey, map[string]string] {
	cache, _ := lru.New[bundleKey, map[string]string](512) // It fails only for a size below 1.
	return cache
})

func (l bundleLookup) values(preset *profile.Preset, id string) map[string]string {
	key := bundleKey{preset, id, l.stamp}
	values, ok := lookedUp().Get(key)
	if !ok {
		values = l.load().values(preset, id)
		lookedUp().Add(key, values)
	}
	return values
}
