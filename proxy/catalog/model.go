package catalog

import (
	"cmp"
	"slices"

	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// Model is one model on one gateway. It is shared: callers must not change it.
type Model struct {
	Slug    string // GATEWAY/ID
	Gateway string
	ID      string // the gateway's own id
	// BaseModel is the real model behind an alias or a deployment, or empty.
	BaseModel string
	Metadata
	Wire            profile.Wire  // empty: the gateway's
	Flags           profile.Flags // the user's quirk flags for this model
	Fallback        []string      // slugs to try when this model is unavailable
	MaxOutputTokens int
	Prices          Prices
	PriceDate       string // the day on which bundled prices were true; empty for any other price
	Listed          bool   // false: added by hand, or no longer in the gateway's list
	Edited          bool   // the user has set at least one field
	Warning         string // something that the user should check

	notForChat       bool
	windowRemembered bool
	listedWires      []profile.Wire
	listedFlags      profile.Flags
	own              *OwnEntry
	source           *Source
	origins          [fieldCount]uint8 // indexes into origins, by position in Fields
}

// Metadata is what Codex is told about a model, under Codex's names.
type Metadata struct {
	DisplayName             string     `json:"display_name"`
	Description             string     `json:"description"`
	Visibility              string     `json:"visibility"`
	ContextWindow           int        `json:"context_window"`
	MaxContextWindow        int        `json:"max_context_window,omitzero"`
	AutoCompactTokenLimit   int        `json:"auto_compact_token_limit,omitzero"`
	EffectiveWindowPercent  int        `json:"effective_context_window_percent,omitzero"`
	InputModalities         []string   `json:"input_modalities"`
	ReasoningLevels         []string   `json:"-"`
	DefaultReasoningLevel   string     `json:"default_reasoning_level,omitzero"`
	DefaultReasoningSummary string     `json:"default_reasoning_summary,omitzero"`
	SupportsSummary         bool       `json:"supports_reasoning_summary_parameter"`
	SupportVerbosity        bool       `json:"support_verbosity"`
	DefaultVerbosity        string     `json:"default_verbosity,omitzero"`
	IncludeSkills           bool       `json:"include_skills_usage_instructions"`
	IncludePlugins          bool       `json:"include_plugin_usage_instructions"`
	IncludeApps             bool       `json:"include_apps_usage_instructions"`
	ExperimentalTools       []string   `json:"experimental_supported_tools"`
	ToolMode                string     `json:"tool_mode,omitzero"`
	MultiAgentVersion       string     `json:"multi_agent_version,omitzero"`
	AutoReviewModel         string     `json:"auto_review_model_override,omitzero"`
	CompHash                string     `json:"comp_hash,omitzero"`
	ShellType               string     `json:"shell_type"`
	ApplyPatchToolType      string     `json:"apply_patch_tool_type,omitzero"`
	WebSearchToolType       string     `json:"web_search_tool_type,omitzero"`
	SupportsSearchTool      bool       `json:"supports_search_tool,omitzero"`
	UseResponsesLite        bool       `json:"use_responses_lite,omitzero"`
	SupportsOriginalImages  bool       `json:"supports_image_detail_original,omitzero"`
	Truncation              Truncation `json:"truncation_policy"`
	ServiceTiers            []string   `json:"-"`
	BaseInstructions        string     `json:"base_instructions"`
}

// Truncation is how much of a tool's output Codex keeps.
type Truncation struct {
	Mode  string `json:"mode"`
	Limit int    `json:"limit"`
}

// FamilyID returns the id by which the model's family and public data are found.
func (m *Model) FamilyID() string { return cmp.Or(m.BaseModel, m.ID) }

// Profile returns the model's quirks on a wire, before any that were learned.
func (m *Model) Profile(wire profile.Wire) profile.Profile {
	g := m.source.Gateway
	return profile.Resolve(g.Preset, wire, m.FamilyID(), m.listedFlags, g.Flags, m.Flags)
}

// Visible reports whether the model is in Codex's picker.
func (m *Model) Visible() bool { return m.Visibility == "list" }

// SeesImages reports whether the model itself takes images. With a vision
// model set, Codex may attach images even where this is false.
func (m *Model) SeesImages() bool { return slices.Contains(m.InputModalities, "image") }

// OutputCap returns the most tokens that one reply may hold, or 0 if unknown.
func (m *Model) OutputCap() (tokens int, setByUser bool) {
	return m.MaxOutputTokens, m.origin(maxOutputField) == FromUser
}

// Window returns the context window. If it is not known, tokens is a safe guess.
func (m *Model) Window() (tokens int, known bool) {
	return m.ContextWindow, m.origin(windowField) != FromDefault
}

// WindowUnconfirmed reports that a local server had not loaded the model when
// it was asked. Discover finds the real window once a request has loaded it.
func (m *Model) WindowUnconfirmed() bool {
	return m.Warning == trainedWindowWarning || m.windowRemembered
}

// Prices are US dollars for a million tokens. Nil is unknown.
type Prices struct {
	Input      *float64 `json:"input"`
	Output     *float64 `json:"output"`
	Cached     *float64 `json:"cached"`
	CacheWrite *float64 `json:"cache_write"`
}

// Cost returns what the gateway billed for a request in US dollars, or else an
// estimate. Cache reads and writes with no price of their own cost as much as other input.
func (p Prices) Cost(used record.Usage) (dollars float64, known bool) {
	if used.Billed > 0 {
		return used.Billed, true
	}
	if p.Input == nil || p.Output == nil {
		return 0, false
	}
	at := func(tokens int64, price *float64) float64 {
		if price == nil {
			price = p.Input
		}
		return float64(max(tokens, 0)) * *price / 1e6
	}
	fresh := used.Input - used.Cached - used.CacheWrite
	return at(fresh, p.Input) + at(used.Cached, p.Cached) + at(used.CacheWrite, p.CacheWrite) + at(used.Output, p.Output), true
}
