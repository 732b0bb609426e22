package profile

// PlanPreset is the id of the preset for the user's ChatGPT plan.
const PlanPreset = "chatgpt"

// IsPlan reports whether the gateway takes the login of the user's Codex in
// place of a key, and so serves Codex alone. p may be nil.
func (p *Preset) IsPlan() bool { return p != nil && p.ID == PlanPreset }

// NeedsKey reports whether the service is known to want a key. p may be nil.
func (p *Preset) NeedsKey() bool { return p != nil && !p.Local && !p.IsPlan() }
