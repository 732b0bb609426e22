package proxy

import (
	"cmp"
	"time"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/profile"
	"patchbay/proxy/project"
	"patchbay/proxy/search"
)

const (
	defaultStallLimit = 10 * time.Minute
	defaultHeartbeat  = 10 * time.Second
	// DefaultWaitLimit is how long a request of Codex waits for a fault to pass.
	DefaultWaitLimit = 5 * time.Minute
)

// Config is everything that the server acts on. It is not changed once set: a
// request looks for a newer one only between attempts, so new settings never disturb a stream.
type Config struct {
	Token    string
	Gateways map[string]*gateway.Gateway // by name
	Catalog  *catalog.Catalog
	// These are slugs, or empty.
	AutoReviewModel, VisionModel, SubagentModel, BackgroundModel string

	Search   *search.Client // nil: nothing is searched
	Projects project.Rules
	Budgets  []budget.Budget
	// Lessons replaces what the server remembers.
	Lessons []profile.Lesson
	// StallLimit is how long a gateway may give no output, and Heartbeat how often
	// a quiet stream shows life. Zero means the default.
	StallLimit, Heartbeat time.Duration
	// WaitLimit is how long a request of Codex waits for a fault to pass. Zero means
	// the default, and a negative value that it does not wait.
	WaitLimit    time.Duration
	CaptureUntil time.Time
}

// editedSince names the gateways of an older config that are gone, or are now reached differently.
func (c *Config) editedSince(older *Config) (names []string) {
	for name, before := range older.Gateways {
		if now := c.Gateways[name]; now == nil || now.URL != before.URL || now.Revision != before.Revision {
			names = append(names, name)
		}
	}
	return names
}

func (c *Config) rules() route.Rules {
	return route.Rules{Catalog: c.Catalog, AutoReviewModel: c.AutoReviewModel, SubagentModel: c.SubagentModel, BackgroundModel: c.BackgroundModel}
}

func (c *Config) stallLimit() time.Duration { return cmp.Or(c.StallLimit, defaultStallLimit) }
