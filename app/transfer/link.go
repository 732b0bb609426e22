package transfer

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
)

// IsLink reports whether pasted text is meant as one of cc-switch's links.
func IsLink(text string) bool {
	return strings.HasPrefix(strings.ToLower(trimPasted(text)), "ccswitch:")
}

func trimPasted(text string) string { return strings.Trim(text, " \t\r\n\u00a0\ufeff\"'`<>") }

// readLink reads ccswitch://v1/import?... Its errors never quote the link, which holds a key.
func readLink(text string) (Offer, error) {
	link, err := url.Parse(strings.ReplaceAll(trimPasted(text), "&amp;", "&"))
	if err != nil || link.Host != "v1" || strings.Trim(link.Path, "/") != "import" {
		return Offer{}, errors.New("the link should start with ccswitch://v1/import?; copy it again")
	}
	query := link.Query()
	if resource, app := query.Get("resource"), query.Get("app"); resource != "provider" || app != "codex" {
		return Offer{}, fmt.Errorf("the link is not for a provider of Codex: its resource is %.20q and its app %.20q", resource, app)
	}
	o, err := embeddedOffer(query.Get("config"), query.Get("configFormat"))
	if err != nil {
		return Offer{}, err
	}
	// The link's own parameters come before its embedded configuration, and the first endpoint is the main one.
	if endpoint, _, _ := strings.Cut(query.Get("endpoint"), ","); endpoint != "" {
		named := codexProvider{BaseURL: endpoint}.offer().Gateway
		o.Gateway.URL, o.Gateway.Protocol, o.Gateway.Preset, o.Unusable = named.URL, named.Protocol, "", ""
	}
	if o.Gateway.URL == "" {
		return Offer{}, errors.New("the link names no endpoint; a configuration at a configUrl is not fetched")
	}
	o.Source, o.Current = "the link", false
	o.Gateway.Name, o.Gateway.Model = gatewayName(query.Get("name")), cmp.Or(query.Get("model"), o.Gateway.Model)
	o.Secrets.Key = cmp.Or(query.Get("apiKey"), o.Secrets.Key)
	o.NeedsKey = o.Secrets.Key == ""
	return o, nil
}

func embeddedOffer(encoded, format string) (Offer, error) {
	if encoded == "" {
		return Offer{}, nil
	}
	// Links come in both alphabets, with or without padding, and a plus sign arrives as a space.
	text, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer(" ", "-", "+", "-", "/", "_", "=", "").Replace(encoded))
	var embedded switchSettings
	switch {
	case err != nil:
	case format != "toml":
		err = json.Unmarshal(text, &embedded)
	default:
		embedded, err = settingsFromTOML(string(text))
	}
	if err != nil {
		return Offer{}, errors.New("the link's config is cut off or damaged; copy the link again")
	}
	return embedded.offer(), nil
}

// settingsFromTOML takes cc-switch's settings written as TOML, or a plain config.toml.
func settingsFromTOML(text string) (s switchSettings, err error) {
	var wrapped struct {
		Auth   map[string]string `toml:"auth"`
		Config string            `toml:"config"`
	}
	_, err = decodeTOML(text, &wrapped)
	s.Auth.Key, s.Config = wrapped.Auth["OPENAI_API_KEY"], cmp.Or(wrapped.Config, text)
	return s, err
}
