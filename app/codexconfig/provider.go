package codexconfig

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"patchbay/app/codexconfig/internal/splice"
)

// The keys of config.toml that Patchbay touches.
var (
	modelKey    = splice.Key{"model"}
	effortKey   = splice.Key{"model_reasoning_effort"}
	providerKey = splice.Key{"model_provider"}
	catalogKey  = splice.Key{"model_catalog_json"}
	tableKey    = splice.Key{"model_providers", ID}
	commandKey  = splice.Key{"model_providers", ID, "auth", "command"}
)

const (
	// ShimTimeout is how long Codex waits for the token. Its default of
	// five seconds is short for a first start under a virus scanner.
	ShimTimeout = 10 * time.Second
	// Codex reruns the shim before a request once the token is this old, which
	// brings Patchbay back if it stopped in the middle of a session.
	shimRefresh = 15 * time.Second
)

type setting struct {
	key   splice.Key
	value any
	// A default is written once, and the user may then change it.
	isDefault bool
}

func selection() []setting {
	return []setting{{key: modelKey, value: ID}, {key: providerKey, value: ID}}
}

func (c Config) provider() []setting {
	base := "http://" + c.Address + "/v1"
	return []setting{
		{key: tableKey.With("name"), value: "Patchbay", isDefault: true},
		{key: tableKey.With("base_url"), value: base},
		{key: tableKey.With("model_catalog_url"), value: base + "/models"},
		{key: commandKey, value: c.Binary},
		// Codex may run without our environment, so the home is spelled out.
		// The address is too, since a running Codex keeps the one that it has read.
		{key: tableKey.With("auth", "args"), value: []any{"token", "--start", "--home", c.DataDir, "--address", c.Address}},
		{key: tableKey.With("auth", "timeout_ms"), value: ShimTimeout.Milliseconds(), isDefault: true},
		{key: tableKey.With("auth", "refresh_interval_ms"), value: shimRefresh.Milliseconds(), isDefault: true},
	}
}

func (s setting) holdsIn(values splice.Table) bool {
	got := values.Get(s.key)
	return s.isDefault && got != nil || reflect.DeepEqual(got, s.value)
}

func allHold(values splice.Table, settings []setting) bool {
	return !slices.ContainsFunc(settings, func(s setting) bool { return !s.holdsIn(values) })
}

// shimArgs returns the arguments of our shim, or nil if the provider table is
// missing or someone else's.
func shimArgs(values splice.Table) []any {
	if args, _ := values.Get(tableKey.With("auth", "args")).([]any); len(args) > 0 && args[0] == "token" {
		return args
	}
	return nil
}

// hasForeignTable reports whether someone else has written a provider with our id.
func hasForeignTable(values splice.Table) bool {
	return values.Get(tableKey) != nil && shimArgs(values) == nil
}

// shimHome returns the data folder that the shim is given, or "".
func shimHome(values splice.Table) (home string) {
	args := shimArgs(values)
	if i := slices.Index(args, any("--home")); i >= 0 && i+1 < len(args) {
		home, _ = args[i+1].(string)
	}
	return home
}

func isActive(values splice.Table) bool { return values.Text(providerKey) == ID }

// pinnedModel returns the slug of ours that /model wrote, if it did.
func pinnedModel(values splice.Table) string {
	if model := values.Text(modelKey); isActive(values) && strings.Contains(model, "/") {
		return model
	}
	return ""
}

func hasOurModel(values splice.Table) bool {
	return values.Text(modelKey) == ID || pinnedModel(values) != ""
}
