package catalog

import (
	"context"
	"slices"
	"sync"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// LocalServer is an address at which a local server may be listening.
type LocalServer struct {
	Preset *profile.Preset
	URL    string
	Models int // how many it lists; set by FindLocal
}

// LocalAddresses returns the addresses that local servers use by default.
func LocalAddresses() []LocalServer {
	var addresses []LocalServer
	for _, preset := range profile.Presets() {
		for _, address := range []string{preset.URL, preset.FormerURL} {
			if preset.Local && address != "" {
				addresses = append(addresses, LocalServer{Preset: preset, URL: address})
			}
		}
	}
	return addresses
}

// FindLocal returns the candidates that answer with a list of models within
// two seconds. It sends no key.
func FindLocal(ctx context.Context, candidates []LocalServer) []LocalServer {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	found := make([]LocalServer, len(candidates))
	var probes sync.WaitGroup
	for i, candidate := range candidates {
		probes.Go(func() {
			entries, err := fetchPages(ctx, &gateway.Gateway{URL: candidate.URL, Proxy: "direct"})
			if err != nil {
				return
			}
			// Ports such as 8000 and 8080 are not one server's alone.
			if preset, err := profile.FindPreset(serverOf(nil, entries)); err == nil {
				candidate.Preset = preset
			}
			candidate.Models = len(entries)
			found[i] = candidate
		})
	}
	probes.Wait()
	return slices.DeleteFunc(found, func(s LocalServer) bool { return s.URL == "" })
}
