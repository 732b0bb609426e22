package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/search"
)

// Limits of the settings that are lengths of time.
const (
	DefaultCapture = 15 * time.Minute
	MaxCapture     = 24 * time.Hour
	minStallLimit  = time.Second
)

// Kind tells a form which control suits a Key.
type Kind string

// The kinds of key.
const (
	Text   Kind = "text"
	Bool   Kind = "bool"   // "true" or "false"
	Choice Kind = "choice" // one of Key.Choices
	Slug   Kind = "model"  // a GATEWAY/MODEL slug, or empty
	Period Kind = "period" // takes "on", "off" or a length of time; reads "off" or the time left
)

// Key is one setting of `patchbay set` and of the window's Settings page.
type Key struct {
	Name    string
	Label   string
	Help    string
	Kind    Kind
	Choices []string
	Default string // what holds while Get returns nothing, if that needs saying
	Get     func(*Settings) string

	set func(*Settings, string) error
}

// Set takes a value as a person types it. An empty one restores the default.
func (k Key) Set(s *Settings, value string) error {
	if value = strings.TrimSpace(value); strings.EqualFold(value, "default") {
		value = ""
	}
	if err := k.set(s, value); err != nil {
		return &FieldError{Field: k.Name, Err: err}
	}
	return nil
}

// Keys lists the settings in the order in which to show them.
func Keys() []Key {
	providers := []string{"off"}
	for _, provider := range search.Providers() {
		providers = append(providers, provider.ID)
	}
	return []Key{
		Key{Name: "listen", Label: "Address", Kind: Text, Help: "Where the proxy listens: a port, or a loopback address and port"}.
			text(func(s *Settings) *string { return &s.Listen }, parseListen),
		Key{Name: "auto_review_model", Label: "Review model", Help: "Model for Codex's approval reviews; the thread's own when empty"}.
			slug(func(s *Settings) *string { return &s.AutoReviewModel }),
		Key{Name: "vision_model", Label: "Vision model", Help: "Model that describes images for models that cannot see them"}.
			slug(func(s *Settings) *string { return &s.VisionModel }),
		Key{Name: "subagent_model", Label: "Sub-agent model", Help: "Model for the agents that a thread starts; the thread's own when empty"}.
			slug(func(s *Settings) *string { return &s.SubagentModel }),
		Key{Name: "background_model", Label: "Background model", Help: "Model for titles, recaps and memories; the thread's own when empty"}.
			slug(func(s *Settings) *string { return &s.BackgroundModel }),
		Key{Name: "budget", Label: "Budget", Kind: Text, Help: "Most to spend on everything together, such as 100/month in dollars, or 2M tokens/day"}.
			text(func(s *Settings) *string { return &s.Budget }, parseBudget),
		Key{Name: "search.provider", Label: "Web search", Choices: providers, Help: "Service that searches the web for models that cannot"}.
			choice(func(s *Settings) *string { return &s.Search.Provider }),
		Key{Name: "search.url", Label: "Search URL", Kind: Text, Help: "Address of your SearXNG; replaces the usual one for other services"}.
			text(func(s *Settings) *string { return &s.Search.URL }, optional(parseSearchURL)),
		Key{Name: "search.key_env", Label: "Search key variable", Kind: Text, Help: "Environment variable with the search key, in place of the keychain"}.
			text(func(s *Settings) *string { return &s.Search.KeyEnv }, optional(parseVariable)),
		{Name: "show_codex_models", Label: "Show Codex's own models", Kind: Bool, Help: "List Codex's bundled GPT models in its picker; the active model stands in for those that no gateway has",
			Get: func(s *Settings) string { return strconv.FormatBool(s.ShowCodexModels) },
			set: func(s *Settings, value string) (err error) {
				s.ShowCodexModels, err = profile.ParseBool(cmp.Or(value, "false"))
				return err
			}},
		Key{Name: "model_data.update", Label: "Update model data", Choices: []string{"off", "daily"}, Help: "Fetch public windows and prices of models from Catwalk each day"}.
			choice(func(s *Settings) *string { return &s.ModelData.Update }),
		Key{Name: "model_data.url", Label: "Model data URL", Kind: Text, Help: "Address of a mirror of Catwalk's data"}.
			text(func(s *Settings) *string { return &s.ModelData.URL }, optional(parseMirrorURL)),
		{Name: "stall_limit", Label: "Stall limit", Kind: Text, Default: "10m", Help: "How long a gateway may stay silent before the request fails, such as 10m",
			Get: stallLimit, set: setStallLimit},
		{Name: "wait_limit", Label: "Wait limit", Kind: Text, Default: "5m", Help: "How long Codex's requests wait for an outage or a rate limit to pass, or off",
			Get: func(s *Settings) string { return s.WaitLimit.String() }, set: setWaitLimit},
		{Name: "capture", Label: "Capture bodies", Kind: Period, Help: "Save requests and answers, prompts included: on (15 minutes), off, or a time up to 24h",
			Get: captureLeft, set: setCapture},
		Key{Name: "appearance", Label: "Appearance", Choices: []string{"system", "light", "dark"}, Help: "Colours of the window"}.
			choice(func(s *Settings) *string { return &s.Appearance }),
		Key{Name: "language", Label: "Language", Choices: []string{"system", "en", "zh"}, Help: "Language of the window, the tray and notifications"}.
			choice(func(s *Settings) *string { return &s.Language }),
	}
}

// FindKey looks a key up in any case, and with - or _ for one another or a dot.
func FindKey(name string) (Key, error) {
	plain := strings.NewReplacer("-", "_", ".", "_").Replace
	var names []string
	for _, key := range Keys() {
		if strings.EqualFold(plain(key.Name), plain(strings.TrimSpace(name))) {
			return key, nil
		}
		names = append(names, key.Name)
	}
	return Key{}, fmt.Errorf("%q is not a setting; the settings are %s", name, strings.Join(names, ", "))
}

func (k Key) text(field func(*Settings) *string, parse func(string) (string, error)) Key {
	k.Get = func(s *Settings) string { return *field(s) }
	k.set = func(s *Settings, value string) (err error) {
		*field(s), err = parse(value)
		return err
	}
	return k
}

// choice stores the first choice, which is the default, as nothing.
func (k Key) choice(field func(*Settings) *string) Key {
	k.Kind = Choice
	k.Get = func(s *Settings) string { return cmp.Or(*field(s), k.Choices[0]) }
	k.set = func(s *Settings, value string) error {
		chosen, err := profile.ParseChoice(cmp.Or(unlessOff(value), k.Choices[0]), k.Choices)
		*field(s) = chosen
		if chosen == k.Choices[0] {
			*field(s) = ""
		}
		return err
	}
	return k
}

func (k Key) slug(field func(*Settings) *string) Key {
	k.Kind = Slug
	k.Get = func(s *Settings) string { return *field(s) }
	k.set = func(s *Settings, value string) error {
		if unlessOff(value) == "" {
			*field(s) = ""
			return nil
		}
		g, id, err := s.Split(value)
		if err == nil {
			*field(s) = g.Slug(id)
		}
		return err
	}
	return k
}

func unlessOff(value string) string {
	if strings.EqualFold(value, "off") || strings.EqualFold(value, "none") {
		return ""
	}
	return value
}

// parseListen takes a port, an address or a pasted base URL.
func parseListen(typed string) (string, error) {
	text := strings.TrimPrefix(strings.ToLower(cmp.Or(typed, DefaultListen)), "http://")
	text, _, _ = strings.Cut(text, "/")
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, portText, _ := net.SplitHostPort(text)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return "", fmt.Errorf("%q is not a port from 1 to 65535, or an address such as %s", typed, DefaultListen)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	addr, err := netip.ParseAddr(host)
	if err != nil || !addr.IsLoopback() {
		return "", fmt.Errorf("%s is not a loopback address; Patchbay spends your keys, so it serves this machine only", host)
	}
	return netip.AddrPortFrom(addr.Unmap(), uint16(port)).String(), nil
}

// parseSearchURL is gateway.ParseURL without the /v1 that a bare host gets.
func parseSearchURL(text string) (string, error) {
	parsed, err := gateway.ParseURL(text)
	if origin := gateway.Origin(parsed); parsed == origin+"/v1" && !strings.Contains(text, "/v1") {
		return origin, nil
	}
	return parsed, err
}

func stallLimit(s *Settings) string {
	if s.StallLimit == 0 {
		return ""
	}
	return s.StallLimit.String()
}

func setStallLimit(s *Settings, value string) error {
	if err := s.StallLimit.UnmarshalText([]byte(cmp.Or(value, "0"))); err != nil {
		return err
	}
	if value != "" && time.Duration(s.StallLimit) < minStallLimit {
		return errors.New("the limit must be at least a second")
	}
	return nil
}

func setWaitLimit(s *Settings, value string) error {
	if value == "" {
		s.WaitLimit = 0
		return nil
	}
	return s.WaitLimit.UnmarshalText([]byte(value))
}

func captureLeft(s *Settings) string {
	left := time.Until(s.CaptureUntil)
	if left <= 0 {
		return "off"
	}
	return Duration(left.Truncate(time.Minute) + time.Minute).String()
}

func setCapture(s *Settings, value string) error {
	length := Duration(DefaultCapture)
	if on, err := profile.ParseBool(cmp.Or(value, "off")); err != nil {
		if err := length.UnmarshalText([]byte(value)); err != nil {
			return err
		}
	} else if !on {
		s.CaptureUntil = time.Time{}
		return nil
	}
	if time.Duration(length) > MaxCapture {
		return errLongCapture()
	}
	s.CaptureUntil = time.Now().Add(time.Duration(length)).Truncate(time.Millisecond)
	return nil
}

func errLongCapture() error { return fmt.Errorf("capture runs for at most %s", Duration(MaxCapture)) }
