package catalog

import (
	_ "embed"
	"slices"
	"strings"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

//go:embed prompt.md
var defaultPrompt string

// Origin is the layer that a value came from.
type Origin string

// The layers, weakest first.
const (
	FromDefault Origin = "default"
	FromBundle  Origin = "bundled"
	FromFamily  Origin = "family"
	FromPreset  Origin = "preset" // quirks only
	FromGateway Origin = "gateway"
	FromUser    Origin = "user"
	FromLesson  Origin = "learned" // a context window only
)

var origins = [...]Origin{FromDefault, FromBundle, FromFamily, FromGateway, FromUser, FromLesson}

// Windows assumed for models that nothing describes. Guessing low costs an
// early compaction; guessing high costs a failed turn.
const (
	assumedWindow      = 128_000
	assumedLocalWindow = 32_768
)

// smallestUsefulWindow leaves little room beside Codex's instructions and tools.
const smallestUsefulWindow = 16_000

func (s *Source) newModel(listed Listed, bundled bundleLookup) *Model {
	g := s.Gateway
	m := &Model{
		Slug: g.Name + "/" + listed.ID, Gateway: g.Name, ID: listed.ID,
		Metadata: defaultMetadata(), notForChat: listed.NotForChat, listedWires: listed.Wires, listedFlags: listed.Flags, own: listed.Own, source: s,
	}
	m.DisplayName, m.Description = listed.ID, "via "+g.Name
	if s.isLocal() {
		m.ContextWindow = assumedLocalWindow
	}
	// The app refuses bad edits when they are made. Any that remain are left out.
	edits, _ := ParseEdits(s.Edits[listed.ID])
	m.Edited = len(edits) > 0
	m.apply(edits, FromUser)
	m.apply(listed.Reported, FromGateway)
	if reviewer := listed.Reported[reviewField]; reviewer != "" {
		m.apply(map[string]string{reviewField: g.Name + "/" + reviewer}, FromGateway)
	}
	if m.origin(baseModelField) == FromUser {
		listed.Bundled = bundled.values(g.Preset, m.FamilyID())
	}
	m.apply(listed.Bundled, FromBundle)
	if m.origin(inputPriceField) == FromBundle {
		m.PriceDate = listed.Bundled[priceDateKey]
	}
	if m.runsOnOwnHardware() {
		m.apply(map[string]string{inputPriceField: "0", outputPriceField: "0"}, FromDefault)
	}
	// The family goes last, as its values follow from the others.
	wire := m.ChooseWire(nil).Wire
	quirks := m.Profile(wire)
	m.apply(m.familyValues(quirks, wire), FromFamily)
	m.reconcile(quirks)
	m.applyLearnedWindow(s.Windows[m.ID])
	m.windowRemembered = listed.WindowRemembered && m.origin(windowField) == FromGateway
	m.Warning = m.warning(listed.Warning)
	return m
}

// applyLearnedWindow lets a gateway's own refusal overrule any window that is larger, or only assumed.
func (m *Model) applyLearnedWindow(tokens int) {
	if believed, known := m.Window(); tokens > 0 && (tokens < believed || !known) {
		m.ContextWindow, m.MaxContextWindow = tokens, tokens
		m.origins[fieldsByName()[windowField].index] = uint8(slices.Index(origins[:], FromLesson))
	}
}

// runsOnOwnHardware is false for a hosted service that happens to run a local
// server's software, and for the cloud models that Ollama only forwards.
func (m *Model) runsOnOwnHardware() bool {
	forwarded := strings.HasSuffix(m.ID, ":cloud") || strings.HasSuffix(m.ID, "-cloud")
	return m.source.isLocal() && gateway.IsPrivate(m.source.Gateway.URL) && !forwarded
}

func defaultMetadata() Metadata {
	return Metadata{
		Visibility:              "hide",
		ContextWindow:           assumedWindow,
		EffectiveWindowPercent:  95,
		InputModalities:         []string{"text", "image"},
		DefaultReasoningSummary: "auto",
		SupportsSummary:         true,
		IncludeSkills:           true,
		IncludePlugins:          true,
		IncludeApps:             true,
		ShellType:               "unified_exec",
		ApplyPatchToolType:      "freeform",
		WebSearchToolType:       "text",
		Truncation:              Truncation{Mode: "tokens", Limit: 10_000},
		BaseInstructions:        defaultPrompt,
	}
}

// apply sets the fields that no stronger layer has set. It skips values that do
// not parse, since one bad value would make Codex discard every model.
func (m *Model) apply(values map[string]string, origin Origin) {
	strength := uint8(slices.Index(origins[:], origin))
	for name, text := range values {
		switch field := fieldsByName()[name]; {
		case field == nil, field.userOnly && origin != FromUser:
		case field.Quirk:
			if m.Flags == nil {
				m.Flags = profile.Flags{}
			}
			m.Flags[name] = text
		case m.origins[field.index] <= strength && field.assign(m, text) == nil:
			m.origins[field.index] = strength
		}
	}
}

// reconcile settles fields that depend on one another.
func (m *Model) reconcile(quirks profile.Profile) {
	if m.origin(maxWindowField) == FromUser && m.origin(windowField) != FromUser {
		m.ContextWindow = min(m.ContextWindow, m.MaxContextWindow)
	}
	if _, known := m.Window(); known {
		m.MaxContextWindow = max(m.MaxContextWindow, m.ContextWindow)
	}
	if quirks.NoImages {
		m.InputModalities = slices.DeleteFunc(m.InputModalities, func(input string) bool { return input == "image" })
	}
	switch level := m.DefaultReasoningLevel; {
	case level == "none" && m.origin(defaultLevelField) != FromUser:
		m.DefaultReasoningLevel = defaultLevel(m.ReasoningLevels)
	case slices.Contains(m.ReasoningLevels, level):
	case m.origin(defaultLevelField) != FromUser:
		m.DefaultReasoningLevel = defaultLevel(m.ReasoningLevels)
	case level != "":
		m.ReasoningLevels = append(m.ReasoningLevels, level)
	}
}

func (m *Model) warning(discovered string) string {
	switch origin := m.origin(windowField); {
	case origin == FromUser && discovered == trainedWindowWarning:
		return ""
	case discovered != "", m.notForChat:
		return discovered
	case origin == FromDefault:
		return "The context window was not detected; set context_window."
	case origin != FromUser && m.ContextWindow < smallestUsefulWindow:
		return "The context window is too small for Codex. If you run the server, give the model 64k or more."
	}
	return ""
}

func (m *Model) origin(name string) Origin {
	return origins[m.origins[fieldsByName()[name].index]]
}

// Value is a field of one model.
type Value struct {
	Field  Field  `json:"-"`
	Text   string `json:"value"` // as Field.Parse returns it; empty if unset or unknown
	Origin Origin `json:"origin"`
	Date   string `json:"date,omitzero"` // set for a bundled price
}

func (m *Model) value(field Field) Value {
	value := Value{Field: field, Text: field.format(m), Origin: m.origin(field.Name)}
	if field.Kind == Price && value.Origin == FromBundle {
		value.Date = m.PriceDate
	}
	return value
}

// Values returns every field of the model, in the order of Fields. Quirks
// that the proxy has learned are not among them.
func (m *Model) Values() []Value {
	g, wire := m.source.Gateway, m.ChooseWire(nil).Wire
	plain := profile.Resolve(nil, wire, "")
	family := profile.Resolve(nil, wire, m.FamilyID())
	preset := profile.Resolve(g.Preset, wire, m.FamilyID())
	final := m.Profile(wire)
	var values []Value
	for _, field := range allFields() {
		if !field.Quirk {
			values = append(values, m.value(field))
			continue
		}
		value := Value{Field: field, Text: final.Get(field.Name), Origin: FromDefault}
		switch _, edited := m.Flags[field.Name]; {
		case edited:
			value.Origin = FromUser
		case value.Text != preset.Get(field.Name):
			value.Origin = FromGateway
		case value.Text != family.Get(field.Name):
			value.Origin = FromPreset
		case value.Text != plain.Get(field.Name):
			value.Origin = FromFamily
		}
		values = append(values, value)
	}
	return values
}
