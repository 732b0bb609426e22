package editor

import (
	"cmp"
	"context"
	"reflect"

	"patchbay/app/codexsync"
	"patchbay/proxy/catalog"
)

// ModelUpdate is the outcome of UpdateModelData.
type ModelUpdate struct {
	Described int      `json:"described"` // how many models the new data has
	Changed   []string `json:"changed"`   // slugs of the user's models whose window, limits or prices changed
}

// UpdateModelData fetches the public data on models' windows and prices. If the
// download fails or its checks do, the data in use stays.
func (e *Editor) UpdateModelData(ctx context.Context) (ModelUpdate, error) {
	before := e.store.State()
	if before.SettingsErr != nil {
		return ModelUpdate{}, before.SettingsErr // The address that the user meant is not known.
	}
	data, err := catalog.FetchPublicData(ctx, cmp.Or(before.Settings.ModelData.URL, catalog.PublicDataURL))
	if err != nil {
		return ModelUpdate{}, err
	}
	if err := e.store.SaveModelData(data); err != nil {
		return ModelUpdate{}, err
	}
	e.syncCodex(codexsync.Change{ModelList: true})
	update := ModelUpdate{Described: data.ModelCount()}
	for _, m := range e.store.State().Catalog.Models() {
		if old := before.Catalog.Find(m.Slug); old != nil && figuresDiffer(old, m) {
			update.Changed = append(update.Changed, m.Slug)
		}
	}
	return update, nil
}

func figuresDiffer(a, b *catalog.Model) bool {
	return a.ContextWindow != b.ContextWindow || a.MaxOutputTokens != b.MaxOutputTokens || !reflect.DeepEqual(a.Prices, b.Prices)
}
