package catalog

import (
	"slices"

	"patchbay/proxy/record"
)

// widenForProjects makes Codex send all that any project's model can take, since
// they all answer to one slug. What a model cannot take is left out for that model.
func (c *Catalog) widenForProjects(entry *codexEntry) {
	for _, slug := range c.input.ProjectModels {
		m := c.bySlug[slug]
		if m == nil {
			continue
		}
		for _, modality := range m.InputModalities {
			if !slices.Contains(entry.InputModalities, modality) {
				entry.InputModalities = append(slices.Clip(entry.InputModalities), modality)
			}
		}
		entry.Levels = withLevels(entry.Levels, m.offeredLevels())
	}
}

func withLevels(levels, more []reasoningLevel) []reasoningLevel {
	for _, level := range more {
		if !slices.ContainsFunc(levels, func(known reasoningLevel) bool { return known.Effort == level.Effort }) {
			levels = append(levels, reasoningLevel{level.Effort, describeEffort(level.Effort)})
		}
	}
	slices.SortStableFunc(levels, func(a, b reasoningLevel) int {
		return slices.Index(effortOrder(), a.Effort) - slices.Index(effortOrder(), b.Effort)
	})
	return levels
}

// CompactsAt returns the length of a thread at which Codex compacts it for this model.
func (m *Model) CompactsAt() int {
	limit := m.ContextWindow * 9 / 10
	if m.AutoCompactTokenLimit > 0 {
		return min(limit, m.AutoCompactTokenLimit)
	}
	return limit
}

// AreZero reports whether the model is known to cost nothing.
func (p Prices) AreZero() bool {
	dollars, known := p.Cost(record.Usage{Input: 1, Output: 1})
	return known && dollars == 0
}
