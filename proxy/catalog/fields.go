package catalog

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/profile"
)

// Kind is the type of a field's value.
type Kind string

// The kinds of field. Bool, Choice, List, Number and Text mean what they do for profile flags.
const (
	Bool     Kind = "bool"
	Choice   Kind = "choice"
	List     Kind = "list" // of Choices, if the field has any
	Number   Kind = "number"
	Text     Kind = "text"
	LongText Kind = "long_text"
	Tokens   Kind = "tokens"
	Percent  Kind = "percent"
	Price    Kind = "price"
)

// Field is something about a model that the user can edit.
type Field struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Help     string   `json:"help"`
	Kind     Kind     `json:"kind"`
	Choices  []string `json:"choices,omitzero"`
	Advanced bool     `json:"advanced"`
	Quirk    bool     `json:"quirk"` // a profile flag

	index    int
	optional bool             // may be empty
	fewest   int              // for Tokens
	userOnly bool             // a gateway's list may not set it
	in       func(*Model) any // points at the value; nil for a quirk
}

// Names of the fields that code refers to.
const (
	nameField         = "display_name"
	visibilityField   = "visibility"
	windowField       = "context_window"
	maxWindowField    = "max_context_window"
	compactField      = "auto_compact_token_limit"
	maxOutputField    = "max_output_tokens"
	modalitiesField   = "input_modalities"
	levelsField       = "supported_reasoning_levels"
	defaultLevelField = "default_reasoning_level"
	inputPriceField   = "input_price"
	outputPriceField  = "output_price"
	cachedPriceField  = "cached_price"
	writePriceField   = "cache_write_price"
	promptField       = "base_instructions"
	reviewField       = "auto_review_model_override"
	fallbackField     = "fallback"
	baseModelField    = "base_model"
)

// SlugFields lists the fields whose values are slugs, with commas between them.
func SlugFields() []string { return []string{fallbackField, reviewField} }

func (f *Field) holdsSlugs() bool { return slices.Contains(SlugFields(), f.Name) }

// fieldCount bounds the number of fields that are not quirks.
const fieldCount = 40

func everydayFields() []Field {
	return []Field{
		{Name: nameField, Label: "Name", Kind: Text, Help: "Name in Codex's model picker", in: func(m *Model) any { return &m.DisplayName }},
		{Name: visibilityField, Label: "Visibility", Kind: Choice, Choices: []string{"list", "hide", "none"}, Help: "Whether Codex's picker lists the model; a hidden model still works", in: func(m *Model) any { return &m.Visibility }},
		{Name: windowField, Label: "Context window", Kind: Tokens, fewest: 1000, Help: "Tokens that the model holds; Codex compacts at 90%", in: func(m *Model) any { return &m.ContextWindow }},
		{Name: maxOutputField, Label: "Output cap", Kind: Tokens, fewest: 1, Help: "Most tokens in one reply", in: func(m *Model) any { return &m.MaxOutputTokens }},
		{Name: modalitiesField, Label: "Input", Kind: List, Choices: []string{"text", "image", "audio"}, Help: "What the model can read", in: func(m *Model) any { return &m.InputModalities }},
		{Name: levelsField, Label: "Reasoning levels", Kind: List, optional: true, Help: "Efforts that Codex offers, such as low,medium,high", in: func(m *Model) any { return &m.ReasoningLevels }},
		{Name: defaultLevelField, Label: "Default level", Kind: Text, optional: true, Help: "Effort used until one is chosen in Codex", in: func(m *Model) any { return &m.DefaultReasoningLevel }},
		{Name: fallbackField, Label: "Fallback", Kind: List, optional: true, userOnly: true, Help: "GATEWAY/MODEL names to try, in order, when this model is unavailable; they receive your code", in: func(m *Model) any { return &m.Fallback }},
		{Name: inputPriceField, Label: "Input price", Kind: Price, optional: true, Help: "US dollars for a million input tokens", in: func(m *Model) any { return &m.Prices.Input }},
		{Name: outputPriceField, Label: "Output price", Kind: Price, optional: true, Help: "US dollars for a million output tokens", in: func(m *Model) any { return &m.Prices.Output }},
		{Name: cachedPriceField, Label: "Cache read price", Kind: Price, optional: true, Help: "US dollars for a million tokens read from the cache", in: func(m *Model) any { return &m.Prices.Cached }},
		{Name: writePriceField, Label: "Cache write price", Kind: Price, optional: true, Help: "US dollars for a million tokens written to the cache", in: func(m *Model) any { return &m.Prices.CacheWrite }},
	}
}

func advancedFields() []Field {
	return []Field{
		{Name: "protocol", Label: "Protocol", Kind: Choice, Choices: []string{"auto", "chat", "anthropic", "responses"}, optional: true, userOnly: true, Help: "Protocol for this model; empty uses the gateway's", in: func(m *Model) any { return (*string)(&m.Wire) }},
		{Name: baseModelField, Label: "Real model", Kind: Text, optional: true, Help: "Model behind an alias or deployment, whose quirks and data apply", in: func(m *Model) any { return &m.BaseModel }},
		{Name: "description", Label: "Short description", Kind: Text, optional: true, Help: "Line beside the name in Codex's picker", in: func(m *Model) any { return &m.Description }},
		{Name: promptField, Label: "System prompt", Kind: LongText, Help: "Instructions that start every thread", in: func(m *Model) any { return &m.BaseInstructions }},
		{Name: maxWindowField, Label: "Largest window", Kind: Tokens, fewest: 1000, Help: "Most that Codex's model_context_window may ask for", in: func(m *Model) any { return &m.MaxContextWindow }},
		{Name: compactField, Label: "Compact at", Kind: Tokens, fewest: 1000, Help: "Tokens at which Codex compacts, if under 90% of the window", in: func(m *Model) any { return &m.AutoCompactTokenLimit }},
		{Name: "effective_context_window_percent", Label: "Usable window", Kind: Percent, Help: "Share of the window that Codex fills", in: func(m *Model) any { return &m.EffectiveWindowPercent }},
		{Name: "comp_hash", Label: "Compaction hash", Kind: Text, optional: true, Help: "Codex compacts when a thread moves to a model with another value", in: func(m *Model) any { return &m.CompHash }},
		{Name: "truncation_policy", Label: "Tool output limit", Kind: Text, Help: "How much of a tool's output Codex keeps: 10k tokens, or 40k bytes", in: func(m *Model) any { return &m.Truncation }},
		{Name: "include_skills_usage_instructions", Label: "Skills instructions", Kind: Bool, Help: "Tell the model how to use skills", in: func(m *Model) any { return &m.IncludeSkills }},
		{Name: "include_plugin_usage_instructions", Label: "Plugin instructions", Kind: Bool, Help: "Tell the model how to use plugins", in: func(m *Model) any { return &m.IncludePlugins }},
		{Name: "include_apps_usage_instructions", Label: "App instructions", Kind: Bool, Help: "Tell the model how to use apps", in: func(m *Model) any { return &m.IncludeApps }},
		{Name: "tool_mode", Label: "Tool mode", Kind: Choice, Choices: []string{"direct", "code_mode", "code_mode_only"}, optional: true, Help: "Whether tools are called directly or from JavaScript", in: func(m *Model) any { return &m.ToolMode }},
		{Name: "multi_agent_version", Label: "Sub-agents", Kind: Choice, Choices: []string{"v1", "v2", "disabled"}, optional: true, Help: "Which sub-agent tools Codex offers", in: func(m *Model) any { return &m.MultiAgentVersion }},
		{Name: reviewField, Label: "Review model", Kind: Text, optional: true, Help: "GATEWAY/MODEL that reviews this model's requests for approval", in: func(m *Model) any { return &m.AutoReviewModel }},
		{Name: "shell_type", Label: "Shell tool", Kind: Choice, Choices: []string{"unified_exec", "shell_command", "default", "local", "disabled"}, Help: "Which shell tool Codex offers", in: func(m *Model) any { return &m.ShellType }},
		{Name: "apply_patch_tool_type", Label: "Patch tool", Kind: Choice, Choices: []string{"freeform", "none"}, Help: "Whether Codex offers apply_patch", in: func(m *Model) any { return &m.ApplyPatchToolType }},
		{Name: "web_search_tool_type", Label: "Web search results", Kind: Choice, Choices: []string{"text", "text_and_image"}, Help: "What web search may return", in: func(m *Model) any { return &m.WebSearchToolType }},
		{Name: "supports_search_tool", Label: "Tool search", Kind: Bool, Help: "Load MCP tools on demand, which shortens the prompt", in: func(m *Model) any { return &m.SupportsSearchTool }},
		{Name: "experimental_supported_tools", Label: "Experimental tools", Kind: List, optional: true, Help: "Extra Codex tools, such as clock", in: func(m *Model) any { return &m.ExperimentalTools }},
		{Name: "use_responses_lite", Label: "Responses Lite", Kind: Bool, Help: "Have Codex send its tools as an input item", in: func(m *Model) any { return &m.UseResponsesLite }},
		{Name: "supports_reasoning_summary_parameter", Label: "Reasoning summaries", Kind: Bool, Help: "Let Codex ask for summaries of reasoning", in: func(m *Model) any { return &m.SupportsSummary }},
		{Name: "default_reasoning_summary", Label: "Default summary", Kind: Choice, Choices: []string{"auto", "concise", "detailed", "none"}, Help: "Kind of reasoning summary that Codex asks for", in: func(m *Model) any { return &m.DefaultReasoningSummary }},
		{Name: "support_verbosity", Label: "Verbosity", Kind: Bool, Help: "The model takes a verbosity setting", in: func(m *Model) any { return &m.SupportVerbosity }},
		{Name: "default_verbosity", Label: "Default verbosity", Kind: Choice, Choices: []string{"low", "medium", "high"}, optional: true, Help: "Verbosity used until one is chosen in Codex", in: func(m *Model) any { return &m.DefaultVerbosity }},
		{Name: "supports_image_detail_original", Label: "Full-size images", Kind: Bool, Help: "Let Codex send images without shrinking them", in: func(m *Model) any { return &m.SupportsOriginalImages }},
		{Name: "service_tiers", Label: "Service tiers", Kind: List, optional: true, Help: "Tiers that Codex offers, such as priority or flex", in: func(m *Model) any { return &m.ServiceTiers }},
	}
}

var allFields = sync.OnceValue(func() []Field {
	all := everydayFields()
	for _, field := range advancedFields() {
		field.Advanced = true
		all = append(all, field)
	}
	for _, flag := range profile.Fields() {
		label := strings.ToUpper(flag.Name[:1]) + strings.ReplaceAll(flag.Name[1:], "_", " ")
		all = append(all, Field{Name: flag.Name, Label: label, Help: flag.Help, Kind: Kind(flag.Kind), Choices: flag.Choices, Advanced: true, Quirk: true, userOnly: true})
	}
	for i := range all {
		all[i].index = i
	}
	return all
})

var fieldsByName = sync.OnceValue(func() map[string]*Field {
	all := allFields()
	byName := map[string]*Field{}
	for i := range all {
		byName[all[i].Name] = &all[i]
	}
	return byName
})

// Fields lists what can be edited: everyday fields, then advanced ones, then
// quirks. Callers must not change the result.
func Fields() []Field { return allFields() }

// FindField looks a field up by its name or a common synonym, in any case and with - for _.
func FindField(name string) (Field, error) {
	name = fieldName(name)
	if field, ok := fieldsByName()[name]; ok {
		return *field, nil
	}
	var names []string
	for _, field := range allFields() {
		names = append(names, field.Name)
	}
	if near := nearest(name, slices.Values(names)); near != "" {
		return Field{}, fmt.Errorf("unknown field %q; did you mean %s?", name, near)
	}
	return Field{}, fmt.Errorf("unknown field %q; the fields are %s", name, strings.Join(names, ", "))
}

func fieldName(typed string) string {
	switch name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_"); name {
	case "name":
		return nameField
	case "visible":
		return visibilityField
	case "window":
		return windowField
	case "max_tokens", "output_cap":
		return maxOutputField
	case "modalities":
		return modalitiesField
	case "reasoning_levels":
		return levelsField
	case "system_prompt":
		return promptField
	case "auto_review_model":
		return reviewField
	case "fallbacks":
		return fallbackField
	case "cached_input_price", "cache_read_price":
		return cachedPriceField
	default:
		return name
	}
}
