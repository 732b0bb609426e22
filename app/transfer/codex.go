package transfer

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"patchbay/app/codexconfig"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
)

// codexConfig is the part of Codex's config.toml that describes providers.
type codexConfig struct {
	codexChoice
	OpenAIBaseURL string                   `toml:"openai_base_url"`
	BearerToken   string                   `toml:"experimental_bearer_token"` // cc-switch may put it here
	Providers     map[string]codexProvider `toml:"model_providers"`
	Profiles      map[string]codexChoice   `toml:"profiles"`
}

type codexChoice struct {
	Provider string `toml:"model_provider"`
	Model    string `toml:"model"`
	Window   int    `toml:"model_context_window"`
}

type codexProvider struct {
	BaseURL         string            `toml:"base_url"`
	Wire            string            `toml:"wire_api"`
	KeyVariable     string            `toml:"env_key"`
	BearerToken     string            `toml:"experimental_bearer_token"`
	UsesCodexLogin  bool              `toml:"requires_openai_auth"`
	Query           settings.Values   `toml:"query_params"`
	Headers         settings.Values   `toml:"http_headers"`
	HeaderVariables map[string]string `toml:"env_http_headers"`
	Auth            struct {
		Command string   `toml:"command"`
		Args    []string `toml:"args"`
	} `toml:"auth"`
}

// offers returns one offer for each provider but Patchbay itself.
func (c *codexConfig) offers(source string) (offers []Offer) {
	providers := maps.Clone(c.Providers)
	if c.OpenAIBaseURL != "" {
		providers = with(providers, "openai", codexProvider{BaseURL: c.OpenAIBaseURL, UsesCodexLogin: true})
	}
	// Codex has these two built in, so they have no table.
	if _, described := providers[c.Provider]; !described && (c.Provider == "ollama" || c.Provider == "lmstudio") {
		offers = append(offers, Offer{Source: source, Current: true, Gateway: settings.Gateway{Name: c.Provider, Preset: c.Provider, Model: c.Model}})
	}
	for _, id := range slices.Sorted(maps.Keys(providers)) {
		if id == codexconfig.ID {
			continue
		}
		offer := providers[id].offer()
		offer.Source, offer.Gateway.Name, offer.Current = source, gatewayName(id), id == cmp.Or(c.Provider, "openai")
		c.chooseModels(id, &offer.Gateway)
		offers = append(offers, offer)
	}
	return offers
}

// chooseModels gives a gateway the models that the file and its profiles use with that provider.
func (c *codexConfig) chooseModels(id string, g *settings.Gateway) {
	choices := []codexChoice{c.codexChoice}
	for _, name := range slices.Sorted(maps.Keys(c.Profiles)) {
		choices = append(choices, c.Profiles[name])
	}
	for _, choice := range choices {
		if choice.Model == "" || cmp.Or(choice.Provider, c.Provider, "openai") != id {
			continue
		}
		if g.Model = cmp.Or(g.Model, choice.Model); choice.Model != g.Model {
			g.Edits(choice.Model)
		}
		if choice.Window > 0 {
			g.Edits(choice.Model)["context_window"] = strconv.Itoa(choice.Window)
		}
	}
}

func (p codexProvider) offer() Offer {
	o := Offer{Gateway: settings.Gateway{URL: p.url()}, Local: Local{KeyVariable: p.KeyVariable, HeaderVariables: p.HeaderVariables}}
	if p.BaseURL == "" {
		o.Unusable = "it has no base_url"
	}
	// The protocol that Codex has used is known to work, but a preset knows the best one.
	if p.Wire == "chat" {
		o.Gateway.Protocol = string(profile.Chat)
	} else if profile.PresetForURL(o.Gateway.URL) == nil {
		o.Gateway.Protocol = string(profile.Responses)
	}
	switch program := filepath.Base(p.Auth.Command); {
	case p.Auth.Command == "":
		o.Secrets.Key = p.BearerToken
	case (program == "echo" || program == "printf") && len(p.Auth.Args) > 0:
		o.Secrets.Key = p.Auth.Args[len(p.Auth.Args)-1] // This is a key in the guise of a command.
	case slices.ContainsFunc(p.Auth.Args, keyPattern().MatchString):
		o.Unusable = "its auth command holds a key, which would be saved in a file"
	default:
		o.Local.KeyCommand = commandLine(append([]string{p.Auth.Command}, p.Auth.Args...))
	}
	for name, value := range p.Headers {
		o.addHeader(name, value)
	}
	// Such a key is in Codex's auth.json, which Patchbay never opens.
	o.NeedsKey = p.UsesCodexLogin && o.Secrets.Key == "" && !profile.PresetForURL(o.Gateway.URL).IsPlan()
	return o
}

// url returns the address at which Codex would reach the provider.
func (p codexProvider) url() string {
	address, err := url.Parse(strings.TrimSpace(p.BaseURL))
	if err != nil || address.Host == "" {
		return p.BaseURL // the gateway's own check says what is wrong
	}
	// Codex adds no /v1 to a bare host, and naming the endpoint keeps Patchbay from doing so.
	if strings.Trim(address.Path, "/") == "" && profile.PresetForURL(address.Scheme+"://"+address.Host+"/v1") == nil {
		address.Path = "/responses"
	}
	query := address.Query()
	for name, value := range p.Query {
		query.Set(name, value)
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// commandLine joins a program and its arguments as --key-command takes them.
func commandLine(words []string) string {
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, unicode.IsSpace) || strings.ContainsAny(word, "\"'“”‘\\$`&|;<>()*?[]{}#~!") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(words, " ")
}
