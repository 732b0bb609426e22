package store

import (
	"fmt"
	"os"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

func (st *Store) modelDataFile() datafile.Cache[*catalog.PublicData] {
	return datafile.Cache[*catalog.PublicData]{Path: st.Home.Path("model-data.json"), Version: 1}
}

// ModelDataFetchedAt returns when public model data was last fetched, or zero if it never was.
func (st *Store) ModelDataFetchedAt() time.Time {
	info, err := os.Stat(st.modelDataFile().Path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// modelData returns the fetched data. If there is none, or it is damaged, it
// returns nil and the shipped data serves.
func (st *Store) modelData() *catalog.PublicData {
	data, _ := st.modelDataFile().Read()
	return data
}

func (st *Store) fetchedData() catalog.FetchedData {
	at := st.ModelDataFetchedAt()
	if at.IsZero() {
		return catalog.FetchedData{}
	}
	return catalog.FetchedData{Stamp: fmt.Sprint(st.modelDataFile().Path, at.UnixNano()), Load: st.modelData}
}

// describe gives a listing, which may be nil, the fetched data in place of the shipped data.
func (st *Store) describe(listing *catalog.Listing, preset *profile.Preset) {
	if data := st.modelData(); data != nil && listing != nil {
		listing.Describe(preset, data)
	}
}

// SaveModelData stores public model data, and applies it to every gateway's list.
func (st *Store) SaveModelData(data *catalog.PublicData) error {
	if err := st.modelDataFile().Update(func(stored **catalog.PublicData) { *stored = data }); err != nil {
		return err
	}
	// Unchanged data is not written again, but has been fetched all the same.
	if err := os.Chtimes(st.modelDataFile().Path, time.Time{}, time.Now()); err != nil {
		return err
	}
	s, _ := st.Home.Current()
	return st.discoveryFile().Update(func(all *map[string]Discovery) {
		for _, g := range s.Gateways {
			if listing := (*all)[g.Name].Listing; listing != nil {
				listing.Describe(g.FindPreset(), data)
			}
		}
	})
}
