package codexconfig

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"patchbay/app/codexconfig/internal/splice"
	"patchbay/proxy/catalog"
)

// Hazard is something in Codex's setup that defeats Configure, wholly or in part.
type Hazard struct {
	Summary, Fix string
	Path         string // the file that holds it
	Fatal        bool   // Codex will not start, or will not use Patchbay at all
	Reconfigure  bool   // Configure removes it
}

// Hazards looks through every layer of Codex's configuration that is a file.
// It assumes that Status reports Configured.
func (c Config) Hazards() []Hazard {
	values, err := readValues(c.Path())
	if err != nil {
		return nil // Status reports the fault.
	}
	hazards := slices.Concat(c.configHazards(values), c.envHazards())
	for _, layer := range c.layers(values) {
		hazards = append(hazards, layer.hazards()...)
	}
	return hazards
}

// FatalHazards returns the Hazards that are fatal. It reads no project's files,
// so it is cheap enough to call at every change.
func (c Config) FatalHazards() []Hazard {
	values, _ := readValues(c.Path()) // Status reports a file that cannot be read.
	return slices.DeleteFunc(slices.Concat(c.configHazards(values), c.managedLayer().hazards()), func(h Hazard) bool { return !h.Fatal })
}

func (c Config) configHazards(values splice.Table) (hazards []Hazard) {
	rules := []struct {
		key    splice.Key
		only   any // the harmful value; nil for any
		fatal  bool
		effect string
	}{
		{splice.Key{"profile"}, nil, true, "which current Codex refuses to start with"},
		{tableKey.With("env_key"), nil, true, "which Codex refuses beside an auth command"},
		{tableKey.With("experimental_bearer_token"), nil, true, "which Codex refuses beside an auth command"},
		{tableKey.With("requires_openai_auth"), true, true, "which Codex refuses beside an auth command"},
		{tableKey.With("name"), "OpenAI", false, "so Codex uses features that only OpenAI has"},
		{splice.Key{"features", "api_key_model_discovery"}, false, false, "so Codex does not fetch Patchbay's models"},
		{effortKey, "none", false, "which turns thinking off; /model writes that for a model without reasoning levels"},
		{splice.Key{"model_context_window"}, nil, false, "which overrides the context window of every model"},
		{splice.Key{"model_auto_compact_token_limit"}, nil, false, "which overrides when every model's thread is compacted"},
	}
	for _, rule := range rules {
		if value := values.Get(rule.key); value != nil && (rule.only == nil || value == rule.only) {
			setting := rule.key.String()
			if rule.only != nil {
				setting += fmt.Sprintf(" = %#v", rule.only)
			}
			hazards = append(hazards, Hazard{
				Summary: fmt.Sprintf("config.toml sets %s, %s", setting, rule.effect),
				Fix:     fmt.Sprintf("Remove %s from %s", rule.key, c.Path()),
				Path:    c.Path(),
				Fatal:   rule.fatal,
			})
		}
	}
	if values.Get(catalogKey) != nil {
		hazards = append(hazards, Hazard{Summary: "config.toml sets model_catalog_json, so Codex does not fetch Patchbay's models", Fix: "Configure Codex again, which sets it aside", Reconfigure: true})
	}
	if !hasOurModel(values) {
		hazards = append(hazards, Hazard{Summary: "config.toml names no model of Patchbay's, so Codex may not follow the active model", Fix: "Configure Codex again", Reconfigure: true})
	}
	return hazards
}

func (c Config) envHazards() []Hazard {
	if env, err := readFile(c.envPath()); err == nil && c.bypassesProxy(env.text) {
		return nil
	}
	return []Hazard{{
		Summary:     fmt.Sprintf("NO_PROXY in Codex's .env lacks %s, so a system proxy would receive Codex's requests", c.host()),
		Fix:         "Configure Codex again, which adds it",
		Reconfigure: true,
	}}
}

// A layer is a file that Codex reads on top of config.toml.
type layer struct {
	path, when string
	keys       []splice.Key
	always     bool
	isProject  bool
}

func (c Config) layers(values splice.Table) []layer {
	layers := []layer{c.managedLayer()}
	all := layers[0].keys
	entries, _ := os.ReadDir(c.CodexHome)
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ".config.toml"); found {
			layers = append(layers, layer{path: filepath.Join(c.CodexHome, entry.Name()), when: "under `codex -p " + name + "`", keys: all})
		}
	}
	projects, _ := values["projects"].(map[string]any)
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		path := filepath.Join(project, ".codex", "config.toml")
		if values.Text(splice.Key{"projects", project, "trust_level"}) == "trusted" && path != c.Path() {
			// Codex ignores a project's model_provider.
			layers = append(layers, layer{path: path, when: "in that project", keys: []splice.Key{modelKey, catalogKey}, isProject: true})
		}
	}
	return layers
}

func (c Config) managedLayer() layer {
	return layer{path: managedPath(c.CodexHome), when: "for every run", keys: []splice.Key{modelKey, providerKey, catalogKey}, always: true}
}

// Pin is a model that a project, a profile or the managed configuration chooses.
type Pin struct{ Path, Model string }

// Pins lists the models that files other than config.toml choose, leaving out
// files that select Patchbay as their provider too.
func (c Config) Pins() (pins []Pin) {
	values, _ := readValues(c.Path())
	for _, layer := range c.layers(values) {
		own, _ := readValues(layer.path) // Codex names a broken layer itself.
		selectsPatchbay := isActive(own) && slices.ContainsFunc(layer.keys, func(key splice.Key) bool { return slices.Equal(key, providerKey) })
		if model := own.Text(modelKey); model != "" && !selectsPatchbay {
			pins = append(pins, Pin{layer.path, model})
		}
	}
	return pins
}

func managedPath(codexHome string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(codexHome, "managed_config.toml")
	}
	return "/etc/codex/managed_config.toml"
}

func (l layer) hazards() []Hazard {
	values, _ := readValues(l.path) // Codex names a broken layer itself.
	var overridden []string
	for _, key := range l.keys {
		value := values.Text(key)
		// A repository's choice among Patchbay's models is meant, and is served.
		isPin := l.isProject && slices.Equal(key, modelKey) && (strings.Contains(value, "/") || catalog.IsCodexModel(value))
		if value != "" && value != ID && !isPin {
			overridden = append(overridden, key.String())
		}
	}
	if overridden == nil {
		return nil
	}
	keys := strings.Join(overridden, " and ")
	return []Hazard{{
		Summary: fmt.Sprintf("%s overrides %s %s", l.path, keys, l.when),
		Fix:     fmt.Sprintf("Remove %s from that file, unless this is intended", keys),
		Path:    l.path,
		Fatal:   l.always && slices.Contains(overridden, providerKey.String()),
	}}
}
