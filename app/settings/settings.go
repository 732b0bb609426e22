// Package settings defines Patchbay's settings and keeps them in one TOML
// file, which is the truth that the proxy, the tray, the window and the command
// line all follow.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"patchbay/app/remedy"
	"patchbay/proxy/gateway"
)

// Version is the format of the settings file that this release writes.
const Version = 1

// DefaultListen is the proxy's address until the user sets another.
const DefaultListen = "127.0.0.1:8788"

// Settings is everything that the user has chosen. It holds no key.
type Settings struct {
	Version         int        `toml:"version"`
	Listen          string     `toml:"listen"`
	Active          string     `toml:"active,omitempty"`      // a gateway's name; the first when empty
	NoneActive      bool       `toml:"none_active,omitempty"` // the active gateway was removed, and no other chosen since
	AutoReviewModel string     `toml:"auto_review_model,omitempty"`
	VisionModel     string     `toml:"vision_model,omitempty"`
	SubagentModel   string     `toml:"subagent_model,omitempty"`
	BackgroundModel string     `toml:"background_model,omitempty"`
	Budget          string     `toml:"budget,omitempty"` // for everything together
	ShowCodexModels bool       `toml:"show_codex_models,omitempty"`
	StallLimit      Duration   `toml:"stall_limit,omitzero"`
	WaitLimit       WaitLimit  `toml:"wait_limit,omitzero"`
	CaptureUntil    time.Time  `toml:"capture_until,omitempty"`
	Appearance      string     `toml:"appearance,omitempty"` // "light", "dark", or empty for the system's
	Language        string     `toml:"language,omitempty"`   // "en", "zh", or empty for the system's
	Search          Search     `toml:"search,omitempty"`
	ModelData       ModelData  `toml:"model_data,omitempty"`
	Gateways        []*Gateway `toml:"gateway,omitempty"`
	Projects        []*Project `toml:"project,omitempty"`
}

// Search is the service that runs web searches for models that cannot.
type Search struct {
	Provider string `toml:"provider,omitempty"`
	URL      string `toml:"url,omitempty"`
	Credential
}

// Origin names the service and address that a search key belongs to, or is
// empty while search is off.
func (s *Search) Origin() string {
	if s.Provider == "" {
		return ""
	}
	return strings.TrimSpace(s.Provider + " " + gateway.Origin(s.URL))
}

// Credential says where a key is. The zero value means that there is none.
type Credential struct {
	KeyEnv string `toml:"key_env,omitempty"`
	// KeyEnvFor is the only place to which that variable's key may go. Validate
	// fills it in when it is empty.
	KeyEnvFor string `toml:"key_env_for,omitempty"`
	KeyStored bool   `toml:"key_stored,omitempty"`
	// Keychain names the item with the stored key and the secret headers.
	// Items never change: a new key is a new item.
	Keychain string `toml:"keychain,omitempty"`
}

// HasKey reports whether a key is set up.
func (c Credential) HasKey() bool { return c.KeyEnv != "" || c.KeyStored }

// bind ties a key variable to origin, unless it is tied already.
func (c *Credential) bind(origin string) {
	c.KeyEnvFor = cmp.Or(c.KeyEnvFor, origin)
	if c.KeyEnv == "" {
		c.KeyEnvFor = ""
	}
}

// Gateway is one place that serves models.
type Gateway struct {
	Name       string `toml:"name"`
	Preset     string `toml:"preset,omitempty"`
	URL        string `toml:"url"`
	Protocol   string `toml:"protocol,omitempty"` // empty: the preset's, or auto
	Model      string `toml:"model,omitempty"`    // the id that serves while this gateway is active
	AuthHeader string `toml:"auth_header,omitempty"`
	Proxy      string `toml:"proxy,omitempty"` // empty or "system", "direct", or a URL
	Budget     string `toml:"budget,omitempty"`
	Credential
	SignIn
	// FormerNames keep the slugs in old threads and configurations working after a rename.
	FormerNames   []string `toml:"former_names,omitempty"`
	SecretHeaders []string `toml:"secret_headers,omitempty"` // names only

	Headers Values `toml:"headers,omitempty"`
	Body    Body   `toml:"body,omitempty"`
	Flags   Values `toml:"flags,omitempty"`
	// Models holds the user's edits by model id. An id that the gateway does
	// not list is a model added by hand.
	Models map[string]Values `toml:"models,omitempty"`
}

// Default returns the settings of a new installation.
func Default() *Settings { return &Settings{Version: Version, Listen: DefaultListen} }

// Find returns the gateway with that name, in any case, or nil.
func (s *Settings) Find(name string) *Gateway {
	i := slices.IndexFunc(s.Gateways, func(g *Gateway) bool { return strings.EqualFold(g.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return nil
	}
	return s.Gateways[i]
}

// Gateway is Find with an error that lists the choices.
func (s *Settings) Gateway(name string) (*Gateway, error) {
	if g := s.Find(name); g != nil {
		return g, nil
	}
	if len(s.Gateways) == 0 {
		return nil, remedy.Remedy{Action: remedy.AddGateway}.For(fmt.Errorf("no gateway is named %q", name))
	}
	var names []string
	for _, g := range s.Gateways {
		names = append(names, g.Name)
	}
	return nil, fmt.Errorf("no gateway is named %q; the gateways are %s", name, strings.Join(names, ", "))
}

// Split returns the gateway and the model id of a GATEWAY/MODEL slug.
func (s *Settings) Split(slug string) (*Gateway, string, error) {
	name, id, _ := strings.Cut(slug, "/")
	if id = strings.TrimSpace(id); id == "" {
		return nil, "", fmt.Errorf("%q is not of the form GATEWAY/MODEL; `patchbay model list` shows the models", slug)
	}
	if g := s.FindFormer(name); g != nil {
		return g, id, nil
	}
	g, err := s.Gateway(name)
	return g, id, err
}

// ActiveGateway returns the gateway in use, or nil if there is none.
func (s *Settings) ActiveGateway() *Gateway {
	if g := s.Find(s.Active); g != nil || s.NoneActive || len(s.Gateways) == 0 {
		return g
	}
	return s.Gateways[0]
}

// Slug returns the name under which Codex knows one of the gateway's models.
func (g *Gateway) Slug(id string) string { return g.Name + "/" + id }

// Edits returns the user's edits to a model, ready to be changed. From then on
// the model exists whether or not the gateway lists it.
func (g *Gateway) Edits(id string) Values {
	if g.Models == nil {
		g.Models = map[string]Values{}
	}
	if g.Models[id] == nil {
		g.Models[id] = Values{}
	}
	return g.Models[id]
}
