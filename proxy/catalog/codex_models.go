package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var codexModelName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(gpt-|codex-|o\d)[^/]*$`) })

// IsCodexModel reports whether a slug names one of OpenAI's models without a gateway, as Codex does by itself.
func IsCodexModel(slug string) bool { return slug != ReviewSlug && codexModelName().MatchString(slug) }

// Offering returns the models that are the one that Codex means by a name, the active
// gateway's first. A gateway may list it under a vendor's prefix, or behind an alias.
func (c *Catalog) Offering(name string) []*Model {
	var exact, others []*Model
	for _, m := range c.models {
		switch {
		case m.ID == name:
			exact = append(exact, m)
		case m.BaseModel == name, strings.HasSuffix(m.ID, "/"+name):
			others = append(others, m)
		}
	}
	offering := slices.Concat(exact, others)
	activeGateway, _, _ := strings.Cut(c.input.Active, "/")
	if i := slices.IndexFunc(offering, func(m *Model) bool { return m.Gateway == activeGateway }); i > 0 {
		offering[0], offering[i] = offering[i], offering[0]
	}
	return offering
}

// HasStandIn reports whether the user has asked for another model to answer for one of Codex's that no gateway has.
func (c *Catalog) HasStandIn(name string) bool { return c.input.ShowCodexModels && IsCodexModel(name) }

func (c *Catalog) resolveCodexModel(name string) (m *Model, isStandIn bool, err error) {
	if offering := c.Offering(name); len(offering) > 0 {
		return offering[0], false, nil
	}
	if m, err = c.resolveActive(); err != nil || c.HasStandIn(name) {
		return m, true, err
	}
	return nil, false, fmt.Errorf("no gateway has the model %.100q. Choose %s or another from `patchbay model list`, add a gateway that has it, "+
		"or let the active model stand in for it with `patchbay set show_codex_models on`", name, ActiveSlug)
}

// Described returns the model whose window Codex is told for a slug, or nil if it is told none.
func (c *Catalog) Described(slug string) *Model {
	if slug != ActiveSlug && slug != ReviewSlug && !slices.Contains(codexSlugs(), slug) {
		return c.bySlug[slug]
	}
	if m, _, err := c.Resolve(slug); err == nil {
		return m
	}
	return c.active // Codex's own jobs name such models, and are served all the same.
}
