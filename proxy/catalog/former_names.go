package catalog

import (
	"slices"
	"strings"
)

// currentSlug gives a slug the present name of its gateway, if it has a former one.
func (c *Catalog) currentSlug(slug string) string {
	name, id, hasGateway := strings.Cut(slug, "/")
	for _, s := range c.input.Sources {
		if hasGateway && slices.Contains(s.FormerNames, name) {
			return s.Gateway.Name + "/" + id
		}
	}
	return slug
}

// formerEntries gives the models that a user may have picked a hidden entry under
// each former name of their gateway. Without one, Codex would drive a thread that
// names the old slug as an unknown model, with the wrong window and tools.
func (c *Catalog) formerEntries() (entries []codexEntry) {
	for _, m := range c.models {
		if !m.Visible() && !m.Edited {
			continue
		}
		for _, name := range c.source(m.Gateway).FormerNames {
			entry := c.entry(name+"/"+m.ID, m)
			entry.Visibility = "hide"
			entries = append(entries, entry)
		}
	}
	return entries
}
