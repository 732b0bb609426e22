package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"patchbay/proxy/profile"
)

// family is a line of models that are good at coding. Its figures are the least
// that any member offers, and stand in for models newer than the bundled data.
type family struct {
	models     *regexp.Regexp // tested against profile.BareID
	window     int
	modalities string // empty: differs between members
}

// codingFamilies are in the order in which a long list offers them.
var codingFamilies = sync.OnceValue(func() []family {
	match := regexp.MustCompile
	return []family{
		{match(`claude-sonnet`), 200_000, "text,image"},
		{match(`^gpt-[5-9]`), 272_000, "text,image"},
		{match(`claude-opus`), 200_000, "text,image"},
		{match(`gemini-[2-9]`), 1_048_576, "text,image"},
		{match(`kimi-(k2-[5-9]|k[3-9]|for-coding)|^k[3-9]($|-)`), 262_144, "text,image"},
		{match(`glm-?(4-[67]($|-)|[5-9])`), 200_000, ""},
		{match(`deepseek-v[4-9]`), 1_000_000, ""},
		{match(`qwen(3-([5-9]($|-)|coder|max)|[4-9])`), 256_000, ""},
		{match(`minimax-m[2-9]`), 196_608, ""},
		{match(`grok-([4-9]|code|build)`), 131_072, ""},
		{match(`mimo-v[2-9]`), 262_144, ""},
		{match(`hy3`), 190_000, ""},
		{match(`claude-`), 200_000, "text,image"},
		{match(`(devstral|mistral-(medium|large))`), 128_000, ""},
		{match(`gpt-oss`), 131_072, "text"},
	}
})

// largerWindows are the generations in which a family's window grew.
var largerWindows = sync.OnceValue(func() []family {
	return []family{
		{models: regexp.MustCompile(`glm-?(5-[2-9]($|-)|[6-9])|minimax-m[3-9]`), window: 1_000_000},
		{models: regexp.MustCompile(`grok-(4-[5-9]($|-)|[5-9])`), window: 500_000},
	}
})

func (f family) windowOf(bareID string) int {
	for _, generation := range largerWindows() {
		if generation.models.MatchString(bareID) {
			return generation.window
		}
	}
	return f.window
}

// familyIndex returns a position in codingFamilies, or -1.
func familyIndex(bareID string) int {
	return slices.IndexFunc(codingFamilies(), func(f family) bool { return f.models.MatchString(bareID) })
}

// familyValues fills the gaps in the bundled data, and corrects its reasoning
// levels to those that the model's quirks let the proxy send.
func (m *Model) familyValues(quirks profile.Profile, wire profile.Wire) map[string]string {
	values := map[string]string{}
	bareID := profile.BareID(m.FamilyID())
	if i := familyIndex(bareID); i >= 0 {
		f := codingFamilies()[i]
		if m.origin(windowField) == FromDefault && !m.source.isLocal() {
			values[windowField] = strconv.Itoa(f.windowOf(bareID))
		}
		if m.origin(modalitiesField) == FromDefault && f.modalities != "" {
			values[modalitiesField] = f.modalities
		}
	}
	if strings.HasPrefix(bareID, "gpt-") && familyIndex(bareID) >= 0 && !strings.HasPrefix(bareID, "gpt-oss") {
		maps.Copy(values, m.gptValues(quirks))
	}
	if levels, known := reasoningLevels(quirks, wire); known {
		values[levelsField] = strings.Join(levels, ",")
	}
	return values
}

func (m *Model) gptValues(quirks profile.Profile) map[string]string {
	// The advertised window includes 128k tokens that only output may use.
	values := map[string]string{}
	if m.ContextWindow >= 400_000 && m.origin(windowField) != FromUser {
		values[compactField] = strconv.Itoa((m.ContextWindow - 128_000) * 9 / 10)
	}
	if m.origin(levelsField) == FromDefault {
		values[levelsField] = "low,medium,high,xhigh"
	}
	if quirks.FullResponses && !slices.Contains(quirks.Omit, "verbosity") {
		values["support_verbosity"] = "true"
	}
	return values
}

// reasoningLevels lists the efforts that make a difference to a model.
func reasoningLevels(quirks profile.Profile, wire profile.Wire) (levels []string, known bool) {
	if quirks.NoReasoning || (wire == profile.Anthropic || wire == profile.Gemini) && quirks.Thinking == "none" {
		return nil, true
	}
	graded := quirks.EffortField != "none"
	switchable := quirks.ThinkingSwitch != "none" || quirks.EffortOff != ""
	if wire == profile.Anthropic {
		switchable = switchable || len(quirks.Efforts) > 0
	}
	switchable = switchable && !quirks.AlwaysThinks
	switch {
	case graded && len(quirks.Efforts) > 0:
		levels = slices.Clone(quirks.Efforts)
		// Groq calls its one level "default", which Codex cannot rank.
		if i := slices.Index(levels, "default"); i >= 0 {
			levels[i] = "high"
		}
	case quirks.EffortField == "thinking_budget":
		levels = []string{"low", "medium", "high"}
	case graded:
		return nil, false
	case switchable:
		levels = []string{"high"}
	}
	if switchable && !slices.Contains(levels, "none") {
		levels = append([]string{"none"}, levels...)
	}
	return levels, true
}
