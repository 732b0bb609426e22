package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

const maxNameLength = 64

// FieldError is a value that cannot be used. Field is its name in the settings
// file, or "key", so that a form can show Err beside it.
type FieldError struct {
	Gateway string // empty for a setting outside any gateway
	Project string // the folder, for a field of a project
	Field   string
	Within  []string // the place inside a field that is a table
	Err     error
}

func (e *FieldError) Error() string {
	place := e.Field
	if len(e.Within) > 0 {
		place += " " + e.Within[0]
	}
	if e.Gateway != "" && e.Field != "name" {
		place = "gateway " + e.Gateway + ", " + place
	}
	if e.Project != "" {
		place = "project " + e.Project + ", " + place
	}
	return place + ": " + e.Err.Error()
}

func (e *FieldError) Unwrap() error { return e.Err }

func (e *FieldError) path() []string {
	if e.Project != "" {
		return []string{"project", e.Field}
	}
	if e.Gateway == "" && e.Field != "name" {
		return strings.Split(e.Field, ".")
	}
	return append([]string{"gateway", e.Field}, e.Within...)
}

// Validate brings every value into its canonical spelling, or returns a
// *FieldError for the first one that is unusable.
func (s *Settings) Validate() error {
	for _, g := range s.Gateways {
		if err := g.Validate(); err != nil {
			return err
		}
		if s.Find(g.Name) != g {
			return g.fault("name", fmt.Errorf("there is already a gateway named %s", g.Name))
		}
	}
	s.dropTakenFormerNames()
	if s.Active != "" {
		g, err := s.Gateway(s.Active)
		if err != nil {
			return &FieldError{Field: "active", Err: err}
		}
		s.Active = g.Name
	}
	s.NoneActive = s.NoneActive && s.Active == "" && len(s.Gateways) > 0
	if time.Until(s.CaptureUntil) > MaxCapture {
		return &FieldError{Field: "capture_until", Err: errLongCapture()}
	}
	for _, key := range Keys() {
		if key.Kind == Period {
			continue // setting it again would restart the clock
		}
		if err := key.Set(s, key.Get(s)); err != nil {
			return err
		}
	}
	s.Search.bind(s.Search.Origin())
	return s.validateProjects()
}

// Validate is Settings.Validate for one gateway.
func (g *Gateway) Validate() error {
	// g may be a shallow copy of settings that others are reading.
	g.Headers, g.Models = maps.Clone(g.Headers), maps.Clone(g.Models)
	for _, check := range []struct {
		field string
		value *string
		parse func(string) (string, error)
	}{
		{"name", &g.Name, parseName},
		{"preset", &g.Preset, optional(parsePreset)},
		{"url", &g.URL, g.parseURL},
		{"protocol", &g.Protocol, optional(oneOf(Protocols()))},
		{"model", &g.Model, optional(func(id string) (string, error) { return id, catalog.CheckID(id) })},
		{"auth_header", &g.AuthHeader, optional(parseHeaderName)},
		{"proxy", &g.Proxy, func(text string) (string, error) { return text, gateway.CheckProxy(text) }},
		{"budget", &g.Budget, parseBudget},
		{"key_env", &g.KeyEnv, optional(parseVariable)},
	} {
		parsed, err := check.parse(strings.TrimSpace(*check.value))
		if err != nil {
			return g.fault(check.field, err)
		}
		*check.value = parsed
	}
	g.bind(gateway.Origin(g.URL))
	if err := profile.Flags(g.Flags).Check(); err != nil {
		return g.fault("flags", err)
	}
	return cmp.Or(g.validatePlan(), g.validateSignIn(), g.validateHeaders(), g.validateModels())
}

func (g *Gateway) fault(field string, err error, within ...string) error {
	return &FieldError{Gateway: g.Name, Field: field, Within: within, Err: err}
}

// Protocols lists the values of Gateway.Protocol.
func Protocols() []string {
	return []string{string(profile.Auto), string(profile.Chat), string(profile.Anthropic), string(profile.Responses), string(profile.Gemini)}
}

func optional(parse func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}
}

func oneOf(choices []string) func(string) (string, error) {
	return func(text string) (string, error) { return profile.ParseChoice(text, choices) }
}

func parseName(name string) (string, error) {
	switch {
	case name == "":
		return "", errors.New("a gateway needs a name")
	case utf8.RuneCountInString(name) > maxNameLength:
		return "", fmt.Errorf("a gateway's name has at most %d characters", maxNameLength)
	case strings.Contains(name, "/"):
		return "", errors.New("a gateway's name cannot hold a slash, which separates it from the model")
	case !printable(name) || name[0] == '-':
		return "", errors.New("a gateway's name cannot hold control characters or start with a dash")
	}
	return name, nil
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func parsePreset(id string) (string, error) {
	preset, err := profile.FindPreset(id)
	if err != nil {
		return "", err
	}
	return preset.ID, nil
}

// FindPreset returns the gateway's preset, or nil for a custom gateway.
func (g *Gateway) FindPreset() *profile.Preset {
	if g.Preset == "" {
		return nil
	}
	preset, _ := profile.FindPreset(g.Preset)
	return preset
}

func (g *Gateway) parseURL(text string) (string, error) {
	if preset := g.FindPreset(); text == "" && preset != nil {
		if preset.URL == "" {
			return "", fmt.Errorf("%s needs your account's own URL, like %s", preset.Name, preset.ExampleURL)
		}
		text = preset.URL
	}
	if text == "" {
		return "", errors.New("a gateway needs a URL or a preset")
	}
	address, err := gateway.ParseURL(text)
	if strings.EqualFold(strings.TrimSpace(g.Protocol), string(profile.Gemini)) && address == gateway.Origin(address)+"/v1" && !strings.Contains(text, "/v1") {
		address += "beta" // A bare host gets the version under which Gemini is usually served.
	}
	return address, err
}

// parseVariable never repeats its input, which is often the key itself.
func parseVariable(name string) (string, error) {
	name = strings.Trim(name, "$%{}")
	plain := func(r rune) bool { return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	// Keys such as gsk_... are valid names too, but names are not long, mixed in case and strewn with digits.
	keyLike := len(name) >= 24 && name != strings.ToUpper(name) && strings.Count(name, "_") < 3 && strings.ContainsAny(name, "0123456789")
	if name == "" || keyLike || unicode.IsDigit(rune(name[0])) || strings.TrimFunc(name, plain) != "" {
		return "", errors.New("give the name of an environment variable, such as OPENAI_API_KEY, not the key itself")
	}
	return name, nil
}

func parseHeaderName(name string) (string, error) {
	if !httpguts.ValidHeaderFieldName(name) {
		return "", errors.New("a header's name is one word of letters, digits and dashes")
	}
	return name, nil
}

// looksSecret reports whether a header's or field's name suggests a credential.
func looksSecret(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "cache_key") || strings.HasSuffix(name, "cache-key") {
		return false
	}
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "auth", "authorization", "cookie"},
		func(word string) bool { return strings.HasSuffix(name, word) })
}

func (g *Gateway) validateHeaders() error {
	for _, name := range slices.Sorted(maps.Keys(g.Headers)) {
		if _, err := parseHeaderName(name); err != nil {
			return g.fault("headers", err)
		}
		if looksSecret(name) {
			return g.fault("headers", errors.New("it holds a credential, which would be saved in a file; make it a secret header"), name)
		}
		if g.Headers[name] = strings.TrimSpace(g.Headers[name]); !httpguts.ValidHeaderFieldValue(g.Headers[name]) {
			return g.fault("headers", errors.New("a header's value cannot hold line breaks or control characters"), name)
		}
	}
	for _, name := range g.SecretHeaders {
		if _, err := parseHeaderName(name); err != nil {
			return g.fault("secret_headers", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Body)) {
		if name == "" || !printable(name) || !utf8.ValidString(g.Body[name]) {
			return g.fault("body", errors.New("a body field needs a name, and must be UTF-8 text"))
		}
		if slices.Contains([]string{"api_key", "apikey", "access_token"}, strings.ToLower(name)) {
			return g.fault("body", errors.New("it holds a key, which would be saved in a file; give it as the gateway's key"), name)
		}
	}
	return nil
}

func (g *Gateway) validateModels() error {
	for _, id := range slices.Sorted(maps.Keys(g.Models)) {
		if err := catalog.CheckID(id); err != nil {
			return g.fault("models", err)
		}
		stored, err := catalog.ParseEdits(g.Models[id])
		if bad, ok := errors.AsType[*catalog.EditError](err); ok {
			return g.fault("models", bad.Err, id, bad.Field)
		}
		g.Models[id] = stored
	}
	return nil
}
