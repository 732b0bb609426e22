// Package codexsync is the one place that brings Codex's files up to date after
// something has changed in Patchbay.
package codexsync

import (
	"fmt"
	"slices"

	"patchbay/app/codexconfig"
	"patchbay/app/process"
	"patchbay/app/settings"
)

// Config returns Codex's configuration, tied to the installation in home.
func Config(home settings.Home) (codexconfig.Config, error) {
	s, _ := home.Current()
	codexHome, err := codexconfig.Home()
	hasPlan := slices.ContainsFunc(s.Gateways, (*settings.Gateway).IsPlan)
	return codexconfig.Config{CodexHome: codexHome, DataDir: string(home), Binary: process.Executable(), Address: s.Listen, HasPlan: hasPlan}, err
}

// Change says what has changed in Patchbay.
type Change struct {
	Address     string // The proxy listens here now, or will. Empty means no change.
	ModelList   bool   // The catalog may differ.
	ModelChosen bool   // The user has chosen the active model.
}

// Outcome says what Apply did that the user should hear of.
type Outcome struct {
	Moved    bool   // Codex uses Patchbay, and its new threads go to the new address.
	Unpinned string // Codex's /model command had pinned this slug.
}

// Apply makes Codex follow a change. It leaves alone a Codex that does not use
// this installation.
func Apply(home settings.Home, change Change) (outcome Outcome, err error) {
	codex, homeErr := Config(home)
	if change.Address != "" {
		// Mend finds the Codex homes in its own record, so it works in spite of homeErr.
		codex.Address = change.Address
		if err := codex.Mend(); err != nil {
			return outcome, fmt.Errorf("the configuration of Codex still has the old address: %w", err)
		}
	}
	if homeErr != nil {
		return outcome, nil
	}
	status, _ := codex.Status() // A file that Codex cannot read has nothing to update.
	outcome.Moved = change.Address != "" && status.Configured
	if change.ModelList && status.Ready() {
		// A running Codex learns of the change from the catalog's ETag. A new one would
		// use its cached list for five minutes, which is all that a failure here costs.
		_ = codex.ClearModelCache()
		if codex.HasPlan {
			_ = codex.Mend() // It switches on the plan's search and images, and runs again when the proxy starts.
		}
	}
	if change.ModelChosen {
		if outcome.Unpinned, err = codex.Unpin(); err != nil {
			return Outcome{}, fmt.Errorf("the configuration of Codex still pins another model: %w", err)
		}
	}
	return outcome, nil
}
