// Package catalog knows which models exist, what they can do and where a slug
// leads. It discovers them, layers their metadata and writes Codex's model list.
package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/gateway"
)

// ActiveSlug always means the active model.
const ActiveSlug = "patchbay"

// ReviewSlug is the name under which Codex may ask for its approval reviewer.
const ReviewSlug = "codex-auto-review"

// ErrNoModel marks Resolve's error when the active gateway has yet to list a model.
var ErrNoModel = errors.New("has listed no model")

// codexSlugs are the models that Codex bundles. It names some of them for
// background jobs, whatever the catalog lists.
func codexSlugs() []string {
	return []string{
		"gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.2-astra", "gpt-6.1-sol", "gpt-6.1-terra", "gpt-6-astra", "gpt-6-sol", "gpt-6-luna",
		"gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna", "gpt-5.5", "gpt-5.4", "gpt-5.4-mini", "gpt-5.2",
		"gpt-daybreak-blue-latest", "gpt-daybreak-red-latest",
	}
}

// Input is everything that a catalog is made from. Build keeps it, so callers
// must not change it afterwards.
type Input struct {
	Sources         []Source // in the picker's order
	Active          string   // GATEWAY/ID, or GATEWAY for its default model
	AutoReviewModel string   // slug; empty leaves reviews with each thread's own model
	VisionModel     string   // slug; if set, Codex may attach images for every model
	ShowCodexModels bool     // list Codex's bundled models in the picker, and let another model stand in for them
	ProjectModels   []string // slugs; they answer to ActiveSlug in their projects
	Fetched         FetchedData
}

// Source is one gateway and what is known about its models.
type Source struct {
	Gateway *gateway.Gateway
	Listing *Listing         // the last good result of Discover, or nil
	Edits   map[string]Edits // by id; an entry for an unlisted id, even an empty one, adds that model
	// FormerNames are the gateway's earlier names, whose slugs still resolve.
	FormerNames []string
	Windows     map[string]int // by id: the context windows that overflows have shown
}

func (s *Source) isLocal() bool {
	return s.Gateway.Preset != nil && s.Gateway.Preset.Local || s.Listing.ServerPreset() != nil
}

// Catalog is an immutable set of models. It is safe for concurrent use.
type Catalog struct {
	input    Input
	models   []*Model
	bySlug   map[string]*Model
	active   *Model
	document func() document
}

// Build makes a catalog. It never waits for a gateway.
func Build(input Input) *Catalog {
	input.Sources = slices.Clone(input.Sources)
	c := &Catalog{input: input, bySlug: map[string]*Model{}}
	c.document = sync.OnceValue(c.writeDocument)
	activeGateway, activeID, _ := strings.Cut(input.Active, "/")
	bundled := input.Fetched.lookup()
	for i := range input.Sources {
		s := &input.Sources[i]
		if s.Listing != nil && s.Listing.URL != s.Gateway.URL {
			s.Listing = nil // The list describes another server.
		}
		first := len(c.models)
		c.addListed(s, bundled)
		for _, id := range c.idsInUse(s) {
			c.addByHand(s, id, bundled)
		}
		if s.Gateway.Name == activeGateway {
			c.activate(c.models[first:], activeID)
		}
	}
	return c
}

func (c *Catalog) add(s *Source, listed Listed, shown bool, bundled bundleLookup) *Model {
	if c.bySlug[s.Gateway.Name+"/"+listed.ID] != nil || CheckID(listed.ID) != nil {
		return nil
	}
	m := s.newModel(listed, bundled)
	if shown && m.origin(visibilityField) == FromDefault {
		m.Visibility = "list"
	}
	c.models, c.bySlug[m.Slug] = append(c.models, m), m
	return m
}

func (c *Catalog) addListed(s *Source, bundled bundleLookup) {
	if s.Listing == nil {
		return
	}
	// Models that are not for chat come last.
	listed := s.Listing.Models
	few := len(listed) > showAllUpTo && !listed[showAllUpTo].NotForChat
	for i, entry := range listed {
		if m := c.add(s, entry, !entry.NotForChat && (!few || i < bestFew), bundled); m != nil {
			m.Listed = true
		}
	}
}

func (c *Catalog) addByHand(s *Source, id string, bundled bundleLookup) {
	if c.bySlug[s.Gateway.Name+"/"+id] == nil {
		c.add(s, Listed{ID: id, Bundled: bundled.values(s.Gateway.Preset, id)}, true, bundled)
	}
}

// idsInUse lists the models of a gateway that the settings name.
func (c *Catalog) idsInUse(s *Source) []string {
	ids := slices.Sorted(maps.Keys(s.Edits))
	for _, slug := range append([]string{c.input.Active, c.input.AutoReviewModel}, c.input.ProjectModels...) {
		if id, ok := strings.CutPrefix(slug, s.Gateway.Name+"/"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *Catalog) activate(models []*Model, id string) {
	i := slices.IndexFunc(models, func(m *Model) bool { return m.ID == id || id == "" && m.Visible() })
	if i < 0 {
		return
	}
	if c.active = models[i]; c.active.origin(visibilityField) != FromUser {
		c.active.Visibility = "list"
	}
}

// Models returns every model, hidden ones too, by gateway and best first.
// Callers must not change the result.
func (c *Catalog) Models() []*Model { return c.models }

// Find returns the model with that slug if it is listed or was added by hand, or nil.
func (c *Catalog) Find(slug string) *Model { return c.bySlug[slug] }

// Active returns the model that ActiveSlug means, or nil if there is none yet.
func (c *Catalog) Active() *Model { return c.active }

// Resolve finds the model that a slug means. GATEWAY/ID resolves even if the
// gateway has not listed ID. IsStandIn is true if one of Codex's own slugs
// leads to another model than the one that it names.
func (c *Catalog) Resolve(slug string) (m *Model, isStandIn bool, err error) {
	slug = c.currentSlug(slug)
	if m := c.bySlug[slug]; m != nil {
		return m, false, nil
	}
	switch {
	case slug == ReviewSlug && c.input.AutoReviewModel != "" && c.input.AutoReviewModel != ReviewSlug:
		m, _, err = c.Resolve(c.input.AutoReviewModel)
		return m, true, err
	case slug == ActiveSlug, slug == ReviewSlug:
		m, err = c.resolveActive()
		return m, slug == ReviewSlug, err
	case IsCodexModel(slug):
		return c.resolveCodexModel(slug)
	}
	m, err = c.resolveUnlisted(slug)
	return m, false, err
}

func (c *Catalog) resolveActive() (*Model, error) {
	name, _, _ := strings.Cut(c.input.Active, "/")
	switch {
	case c.active != nil:
		return c.active, nil
	case len(c.input.Sources) == 0:
		return nil, errors.New("no gateway is set up; add one in Patchbay's window or with `patchbay gateway add`")
	case c.source(name) == nil:
		return nil, errors.New("no model is active; choose one in Patchbay's tray or with `patchbay use GATEWAY/MODEL`")
	}
	return nil, fmt.Errorf("gateway %s %w; name one with `patchbay use %s/MODEL`", name, ErrNoModel, name)
}

func (c *Catalog) source(name string) *Source {
	for i, s := range c.input.Sources {
		if s.Gateway.Name == name {
			return &c.input.Sources[i]
		}
	}
	return nil
}

func (c *Catalog) resolveUnlisted(slug string) (*Model, error) {
	name, id, hasGateway := strings.Cut(slug, "/")
	s := c.source(name)
	switch {
	case s != nil && hasGateway:
		if err := CheckID(id); err != nil {
			return nil, fmt.Errorf("unknown model %.100q: %w", slug, err)
		}
		bundled := c.input.Fetched.lookup()
		return s.newModel(Listed{ID: id, Bundled: bundled.values(s.Gateway.Preset, id)}, bundled), nil
	case hasGateway:
		return nil, fmt.Errorf("unknown gateway %.100q in model %.100q; %s", name, slug, c.hint(slug))
	}
	return nil, fmt.Errorf("unknown model %.100q; %s", slug, c.hint(slug))
}

func (c *Catalog) hint(slug string) string {
	if meant := c.Suggest(slug); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "use " + ActiveSlug + " for the active model, or a GATEWAY/MODEL from `patchbay model list`"
}

// Suggest returns the known slug that a mistyped one most likely meant, or "".
func (c *Catalog) Suggest(slug string) string {
	slugs := []string{ActiveSlug}
	for _, m := range c.models {
		if m.ID == slug {
			return m.Slug
		}
		slugs = append(slugs, m.Slug)
	}
	return nearest(slug, slices.Values(slugs))
}
