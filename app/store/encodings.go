package store

import (
	"maps"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/gateway"
)

// encodingFile remembers which endpoints read compressed requests. A file that cannot be read or written costs only a probe.
type encodingFile struct {
	file datafile.Cache[map[string]gateway.Encoding]
}

func (st *Store) encodings() encodingFile {
	return encodingFile{datafile.Cache[map[string]gateway.Encoding]{Path: st.Home.Path("encodings.json"), Version: 1}}
}

// Load implements gateway.EncodingStore.
func (e encodingFile) Load(endpoint string) gateway.Encoding {
	all, _ := e.file.Read()
	return all[endpoint]
}

// Save implements gateway.EncodingStore.
func (e encodingFile) Save(endpoint string, found gateway.Encoding) {
	_ = e.file.Update(func(all *map[string]gateway.Encoding) {
		if *all == nil {
			*all = map[string]gateway.Encoding{}
		}
		maps.DeleteFunc(*all, func(_ string, old gateway.Encoding) bool { return time.Now().After(old.Expires) })
		(*all)[endpoint] = found
	})
}
