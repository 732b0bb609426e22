package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// Listing is what discovery found at one gateway. It is made to be stored as JSON.
type Listing struct {
	URL          string         `json:"url"`                    // Build ignores a listing made at another URL
	Server       string         `json:"server,omitzero"`        // the self-hosted server that answered, if recognised: a preset's id, or litellm
	Assumed      bool           `json:"assumed,omitzero"`       // the models are the preset's usual ones, not the gateway's own list
	KeyUnchecked bool           `json:"key_unchecked,omitzero"` // getting the list did not prove the key
	MessagesList bool           `json:"messages_list,omitzero"` // the list came in Anthropic's form, or only with its headers
	Lacks        []profile.Wire `json:"lacks,omitzero"`         // the wires that the last ProbeWires found missing
	Models       []Listed       `json:"models"`                 // best first
}

// Listed is one model of a Listing. Values are text by field name.
type Listed struct {
	ID       string            `json:"id"`
	Reported map[string]string `json:"reported,omitzero"`
	Bundled  map[string]string `json:"bundled,omitzero"`
	Wires    []profile.Wire    `json:"wires,omitzero"` // those on which the gateway says that it serves the model
	Flags    profile.Flags     `json:"flags,omitzero"` // quirks that follow from what the gateway says
	// WindowRemembered is set if the window is the one that an unloaded model last ran with.
	WindowRemembered bool      `json:"window_remembered,omitzero"`
	NotForChat       bool      `json:"not_for_chat,omitzero"` // embeddings, speech, images and the like
	Warning          string    `json:"warning,omitzero"`
	Own              *OwnEntry `json:"own,omitzero"` // set for the models of a ChatGPT plan
}

func (l *Listed) familyID() string { return cmp.Or(l.Reported[baseModelField], l.ID) }

func (l *Listed) reportFlag(flag, value string) {
	if l.Flags == nil {
		l.Flags = profile.Flags{}
	}
	l.Flags[flag] = value
}

// AssumedListing returns the models that a gateway's preset usually has,
// without asking the gateway. It returns nil if none are known.
func AssumedListing(g *gateway.Gateway) *Listing {
	// Where each account has its own URL, it also names its own models.
	if g.Preset == nil || g.Preset.Local || g.Preset.URL == "" && !g.Preset.NoList {
		return nil
	}
	b := loadBundle(nil)
	listing := &Listing{URL: g.URL, Assumed: true, KeyUnchecked: true}
	for _, id := range g.Preset.Models {
		listing.Models = append(listing.Models, Listed{ID: id})
	}
	for _, model := range b.providers[g.Preset.Bundled] {
		if !slices.Contains(g.Preset.Models, model.ID) {
			listing.Models = append(listing.Models, Listed{ID: model.ID, NotForChat: namedAsNotForChat(model.ID)})
		}
	}
	if len(listing.Models) == 0 {
		return nil
	}
	listing.complete(g.Preset, b)
	return listing
}

// ServerPreset returns the preset of the self-hosted server that answered, or
// nil if the listing is nil or the server was not recognised.
func (l *Listing) ServerPreset() *profile.Preset {
	if l == nil || l.Server == "" || l.Server == liteLLMServer {
		return nil
	}
	preset, _ := profile.FindPreset(l.Server)
	return preset
}

// Describe replaces what the listing has from the shipped data with what fetched data says.
func (l *Listing) Describe(preset *profile.Preset, fetched *PublicData) {
	l.addBundled(cmp.Or(preset, l.ServerPreset()), loadBundle(fetched))
}

func (l *Listing) complete(preset *profile.Preset, b *bundle) {
	preset = cmp.Or(preset, l.ServerPreset())
	l.addBundled(preset, b)
	l.Models = ranked(l.Models, preset)
}

func (l *Listing) addBundled(preset *profile.Preset, b *bundle) {
	for i, listed := range l.Models {
		l.Models[i].Bundled = b.values(preset, listed.familyID())
		for name := range listed.Reported {
			delete(l.Models[i].Bundled, name) // The gateway's value wins, so this one need not be stored.
		}
	}
}

// DefaultModel returns the id of the model to start with, or "" if the listing
// is nil or has no model for chat.
func (l *Listing) DefaultModel() string {
	if l == nil || len(l.Models) == 0 || l.Models[0].NotForChat {
		return ""
	}
	return l.Models[0].ID
}

// After returns the listing to store, given the last good one from the same
// URL. Either may be nil. A gateway's own list is never given up for an assumed
// one, and a local model that has been unloaded keeps the window it last ran with.
func (l *Listing) After(previous *Listing) *Listing {
	switch {
	case previous == nil:
		return l
	case l == nil, l.Assumed && !previous.Assumed:
		return previous
	}
	l.Lacks = previous.Lacks
	ranWith := map[string]string{}
	for _, listed := range previous.Models {
		// A window too small to use is one that the user is about to raise.
		if window, _ := strconv.Atoi(listed.Reported[windowField]); window >= smallestUsefulWindow && listed.Warning == "" {
			ranWith[listed.ID] = listed.Reported[windowField]
		}
	}
	for i, listed := range l.Models {
		if window := ranWith[listed.ID]; window != "" && listed.Warning == trainedWindowWarning {
			l.Models[i].Reported[windowField], l.Models[i].Warning = window, ""
			l.Models[i].WindowRemembered = true
		}
	}
	return l
}
