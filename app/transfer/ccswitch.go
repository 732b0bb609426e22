package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/app/transfer/internal/sqlitefile"
	"patchbay/proxy/profile"
)

const (
	switchSource = "cc-switch"
	// switchPlaceholder stands for the key while cc-switch's own proxy is in between.
	switchPlaceholder = "PROXY_MANAGED"
)

// switchProvider is one of cc-switch's providers for Codex.
type switchProvider struct {
	Name     string         `json:"name"`
	Settings switchSettings `json:"settingsConfig"`
	Meta     switchMeta     `json:"meta"`
}

type switchSettings struct {
	Auth struct {
		Key string `json:"OPENAI_API_KEY"`
	} `json:"auth"`
	Config  string `json:"config"` // the text of a config.toml
	Catalog struct {
		Models []struct {
			ID     string         `json:"model"`
			Name   string         `json:"displayName"`
			Window jsontext.Value `json:"contextWindow"` // a number, or text
		} `json:"models"`
	} `json:"modelCatalog"`
}

type switchMeta struct {
	Format    string `json:"apiFormat"`
	KeyField  string `json:"apiKeyField"`
	Managed   string `json:"providerType"` // set for logins that cc-switch holds itself
	Overrides struct {
		Headers map[string]string         `json:"headers"`
		Body    map[string]jsontext.Value `json:"body"`
	} `json:"localProxyRequestOverrides"`
}

// readSwitchDatabase reads cc-switch.db.
func readSwitchDatabase(path string) (offers []Offer, err error) {
	rows, err := sqlitefile.Rows(path, "providers")
	for _, row := range rows {
		if row["app_type"] != "codex" {
			continue
		}
		p := switchProvider{Name: row["name"]}
		unreadable := errors.Join(json.Unmarshal([]byte(row["settings_config"]), &p.Settings), json.Unmarshal([]byte(cmp.Or(row["meta"], "{}")), &p.Meta))
		offer := p.offer(row["is_current"] == "1")
		if unreadable != nil {
			offer.Unusable = "its entry has a form that Patchbay does not know"
		}
		offers = append(offers, offer)
	}
	return offers, err
}

// readSwitchJSON reads the config.json of releases that had no database.
func readSwitchJSON(text string) (offers []Offer, err error) {
	var file struct {
		Codex *struct {
			Providers map[string]switchProvider `json:"providers"`
			Current   string                    `json:"current"`
		} `json:"codex"`
	}
	// The decoder's message could quote a key.
	if json.Unmarshal([]byte(text), &file) != nil {
		return nil, errors.New("it is not valid as cc-switch's config.json")
	}
	if file.Codex == nil {
		return nil, nil
	}
	for _, id := range slices.Sorted(maps.Keys(file.Codex.Providers)) {
		offers = append(offers, file.Codex.Providers[id].offer(id == file.Codex.Current))
	}
	return offers, nil
}

func (p switchProvider) offer(current bool) Offer {
	o := p.Settings.offer()
	o.Source, o.Gateway.Name, o.Current = switchSource, gatewayName(p.Name), current
	if p.Meta.Managed != "" {
		o.Unusable = "it is a login that cc-switch holds, not a key"
	}
	p.Meta.apply(&o)
	for _, model := range p.Settings.Catalog.Models {
		if model.ID == "" {
			continue
		}
		edits := o.Gateway.Edits(model.ID)
		if model.Name != "" {
			edits["display_name"] = model.Name
		}
		if window := strings.Trim(string(model.Window), `"`); window != "" && window != "null" {
			edits["context_window"] = window
		}
	}
	return o
}

// offer returns the provider that the stored config.toml selects.
func (s switchSettings) offer() (o Offer) {
	var config codexConfig
	if _, err := decodeTOML(s.Config, &config); err != nil {
		return Offer{Unusable: fmt.Sprintf("in its config.toml, %v", err)}
	}
	offers := config.offers(switchSource)
	switch selected := slices.IndexFunc(offers, func(o Offer) bool { return o.Current }); {
	case selected >= 0:
		o = offers[selected]
	case config.Provider == "" && len(offers) == 1:
		o = offers[0]
	case cmp.Or(config.Provider, "openai") != "openai":
		return Offer{Unusable: "it names no address"}
	case s.Auth.Key != "":
		o.Gateway.Preset, o.Gateway.Model = "openai", config.Model
	default:
		return Offer{Unusable: "it is the ChatGPT login, which `patchbay gateway add chatgpt` adds"}
	}
	if o.Secrets.Key = cmp.Or(s.Auth.Key, o.Secrets.Key, config.BearerToken); o.Secrets.Key != "" {
		o.NeedsKey, o.Local.KeyVariable = false, ""
	}
	return o
}

func (m switchMeta) apply(o *Offer) {
	wire := map[string]profile.Wire{"openai_chat": profile.Chat, "anthropic": profile.Anthropic}[m.Format]
	if wire != "" {
		// These go through cc-switch's own proxy, which adds /v1 to a bare host as Patchbay does.
		o.Gateway.Protocol, o.Gateway.URL = string(wire), strings.TrimSuffix(o.Gateway.URL, "/responses")
	}
	if wire == profile.Anthropic && m.KeyField != "ANTHROPIC_API_KEY" {
		o.Gateway.AuthHeader = "Authorization"
	}
	for name, value := range m.Overrides.Headers {
		o.addHeader(name, value)
	}
	for name, value := range m.Overrides.Body {
		o.Gateway.Body = with(o.Gateway.Body, name, string(value))
	}
}
