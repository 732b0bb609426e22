package codexconfig

import (
	"cmp"
	"maps"
	"slices"

	"patchbay/app/codexconfig/internal/splice"
)

// Status is what Codex's config.toml says about Patchbay.
type Status struct {
	Path        string `json:"path"`
	Configured  bool   `json:"configured"`   // new threads go through Patchbay
	HasProvider bool   `json:"has_provider"` // our provider table is there, so Purge has work
	// Stale means that the table names another address, binary or data folder.
	Stale    bool   `json:"stale"`
	Pinned   string `json:"pinned_model,omitempty"`      // a slug chosen with /model, which a switch does not reach
	Provider string `json:"provider"`                    // the name of the provider in use
	Previous string `json:"previous_provider,omitempty"` // the name of the one that Restore returns to
}

// Ready reports whether new threads go to this very Patchbay.
func (s Status) Ready() bool { return s.Configured && !s.Stale }

// Status reads the files and changes nothing.
func (c Config) Status() (Status, error) {
	status := Status{Path: c.Path()}
	values, err := readValues(c.Path())
	if err != nil {
		return status, err
	}
	status.HasProvider = shimArgs(values) != nil
	status.Configured = status.HasProvider && isActive(values)
	status.Stale = status.HasProvider && !c.isCurrent(values)
	status.Pinned = pinnedModel(values)
	status.Provider = providerName(values, values.Text(providerKey))
	if !status.Configured {
		return status, nil
	}
	r, err := c.readRecord()
	if err != nil {
		return status, err
	}
	was, _ := r.original(c)
	status.Previous = providerName(values, was.providerID())
	return status, nil
}

func readValues(path string) (splice.Table, error) {
	file, err := readFile(path)
	if err != nil {
		return nil, err
	}
	p, err := newPatch(path, file.text)
	if err != nil {
		return nil, err
	}
	return p.before, nil
}

func providerName(values splice.Table, id string) string {
	if id == "" || id == "openai" {
		return "OpenAI"
	}
	return cmp.Or(values.Text(splice.Key{"model_providers", id, "name"}), id)
}

// OtherHomes lists the other Codex homes that this Patchbay is configured in.
func (c Config) OtherHomes() (homes []string) {
	r, err := c.readRecord()
	if err != nil {
		return nil
	}
	own := c.recordKey()
	for _, c.CodexHome = range slices.Sorted(maps.Keys(r.Homes)) {
		if status, _ := c.Status(); status.Configured && c.CodexHome != own {
			homes = append(homes, c.CodexHome)
		}
	}
	return homes
}
