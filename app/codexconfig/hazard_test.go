package codexconfig

import (
	"path/filepath"
	"strings"
	"testing"

	"patchbay/app/codexconfig/internal/splice"
)

func TestHazards(t *testing.T) {
	sets := func(key splice.Key, raw string) func(*testing.T, Config) {
		return func(t *testing.T, c Config) { userSets(t, c, key, raw) }
	}
	for want, test := range map[string]struct {
		cause func(*testing.T, Config)
		fatal bool
	}{
		"sets profile":                    {sets(splice.Key{"profile"}, "'work'"), true},
		"env_key":                         {sets(tableKey.With("env_key"), "'KEY'"), true},
		"only OpenAI has":                 {sets(tableKey.With("name"), "'OpenAI'"), false},
		"api_key_model_discovery":         {sets(splice.Key{"features", "api_key_model_discovery"}, "false"), false},
		"model_context_window":            {sets(splice.Key{"model_context_window"}, "1000"), false},
		`model_reasoning_effort = "none"`: {sets(splice.Key{"model_reasoning_effort"}, "'none'"), false},
		"model_catalog_json":              {sets(catalogKey, "'x.json'"), false},
		"names no model":                  {sets(modelKey, "'gpt-5.5'"), false},
		"NO_PROXY": {cause: func(t *testing.T, c Config) {
			put(t, c.envPath(), get(t, c.envPath())+"NO_PROXY=corp.test\n")
		}},
		"model_provider under `codex -p work`": {cause: func(t *testing.T, c Config) {
			put(t, filepath.Join(c.CodexHome, "work.config.toml"), "model_provider = 'azure'")
		}},
		"overrides model in that project": {cause: func(t *testing.T, c Config) {
			project := t.TempDir()
			put(t, filepath.Join(project, ".codex", "config.toml"), "model = 'x'\nmodel_provider = 'ignored'")
			put(t, c.Path(), get(t, c.Path())+"[projects."+splice.Format(project)+"]\ntrust_level = 'trusted'\n")
		}},
	} {
		t.Run(want, func(t *testing.T) {
			c := setUp(t, sample(t))
			must(t, c.Configure)
			test.cause(t, c)
			hazards := c.Hazards()
			if len(hazards) != 1 || !strings.Contains(hazards[0].Summary, want) || hazards[0].Fatal != test.fatal || hazards[0].Fix == "" {
				t.Fatalf("hazards = %+v", hazards)
			}
			if notes := must(t, c.Configure).Notes; (len(notes) > 0) != test.fatal {
				t.Errorf("Configure says %q", notes)
			}
			if cured := c.Hazards() == nil; cured != hazards[0].Reconfigure {
				t.Errorf("cured by Configure: %v, promised: %v", cured, hazards[0].Reconfigure)
			}
		})
	}
}

func TestARepositorysOwnPinIsNoHazard(t *testing.T) {
	c, project := setUp(t, sample(t)), t.TempDir()
	must(t, c.Configure)
	put(t, filepath.Join(project, ".codex", "config.toml"), "model = 'work/large'")
	put(t, c.Path(), get(t, c.Path())+"[projects."+splice.Format(project)+"]\ntrust_level = 'trusted'\n")
	if hazards := c.Hazards(); hazards != nil {
		t.Errorf("hazards = %+v", hazards)
	}
}
