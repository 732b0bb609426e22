package transfer

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"patchbay/app/internal/datafile"
	"patchbay/app/settings"
)

const (
	versionKey    = "patchbay_export"
	exportVersion = 1
	exportHeading = "# Gateways for Patchbay, without their keys. Add them with `patchbay import FILE`.\n"
)

type exportFile struct {
	Version  int             `toml:"patchbay_export"`
	Active   string          `toml:"active,omitempty"`
	Gateways []sharedGateway `toml:"gateway"`
}

// sharedGateway lists what may be shared, so that a new setting stays private until it is added here.
type sharedGateway struct {
	Name          string   `toml:"name"`
	Preset        string   `toml:"preset,omitempty"`
	URL           string   `toml:"url"`
	Protocol      string   `toml:"protocol,omitempty"`
	Model         string   `toml:"model,omitempty"`
	AuthHeader    string   `toml:"auth_header,omitempty"`
	NeedsKey      bool     `toml:"needs_key,omitempty"`
	KeyEnv        string   `toml:"key_env,omitempty"`
	KeyCommand    string   `toml:"key_command,omitempty"` // only read: the user's own command may hold a secret or a path
	SecretHeaders []string `toml:"secret_headers,omitempty"`

	Headers settings.Values            `toml:"headers,omitempty"`
	Body    settings.Body              `toml:"body,omitempty"`
	Flags   settings.Values            `toml:"flags,omitempty"`
	Models  map[string]settings.Values `toml:"models,omitempty"`
}

// Export writes the gateways and their model edits for another person. It also
// names what it left out because it holds a path on this computer or looks like a key.
func Export(s *settings.Settings) (text []byte, leftOut []string, err error) {
	file, filter := exportFile{Version: exportVersion, Active: s.Active}, newPrivacyFilter()
	for _, g := range s.Gateways {
		file.Gateways = append(file.Gateways, filter.share(g))
	}
	out := bytes.NewBufferString(exportHeading)
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	err = encoder.Encode(file)
	return out.Bytes(), filter.leftOut, err
}

type privacyFilter struct {
	private *regexp.Regexp
	leftOut []string
}

func newPrivacyFilter() *privacyFilter {
	pattern := `(?i)(^|[^\w.-])(/home|/Users|/root|[a-z]:[\\/]+Users)[\\/]|//(home|Users|root)/|` + keyPattern().String()
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		pattern += "|" + regexp.QuoteMeta(home) + `\b`
	}
	return &privacyFilter{private: regexp.MustCompile(pattern)}
}

// allows records the place of text that must stay private.
func (f *privacyFilter) allows(text, place string) bool {
	private := f.private.MatchString(text)
	if private && !slices.Contains(f.leftOut, place) {
		f.leftOut = append(f.leftOut, place)
	}
	return !private
}

func (f *privacyFilter) values(values map[string]string, place string) map[string]string {
	kept := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if f.allows(values[name], name+" of "+place) {
			kept[name] = values[name]
		}
	}
	return kept
}

func (f *privacyFilter) share(g *settings.Gateway) sharedGateway {
	shared := sharedGateway{
		Name: g.Name, Preset: g.Preset, URL: g.URL, Protocol: g.Protocol, AuthHeader: g.AuthHeader,
		NeedsKey: g.HasKey(), KeyEnv: g.KeyEnv, SecretHeaders: slices.Clone(g.SecretHeaders),
		Body: f.values(g.Body, g.Name), Flags: g.Flags,
	}
	for _, name := range slices.Sorted(maps.Keys(g.Headers)) {
		if value := g.Headers[name]; isSecretHeader(name, value) {
			shared.SecretHeaders = append(shared.SecretHeaders, name)
		} else if f.allows(value, name+" of "+g.Name) {
			shared.Headers = with(shared.Headers, name, value)
		}
	}
	// A local server may name a model after the path of its file.
	if f.allows(g.Model, "a model of "+g.Name) {
		shared.Model = g.Model
	}
	for _, id := range slices.Sorted(maps.Keys(g.Models)) {
		if f.allows(id, "a model of "+g.Name) {
			shared.Models = with(shared.Models, id, settings.Values(f.values(g.Models[id], g.Slug(id))))
		}
	}
	return shared
}

func readExport(text, source string) (offers []Offer, err error) {
	// The version is read by itself, as the decoder takes keys in any order and stops at the first that does not fit.
	var heading struct {
		Version int `toml:"patchbay_export"`
	}
	if _, err := decodeTOML(text, &heading); err == nil && heading.Version > exportVersion {
		return nil, fmt.Errorf("it %w", datafile.ErrNewer)
	}
	var file exportFile
	meta, err := decodeTOML(text, &file)
	switch unknown := meta.Undecoded(); {
	case err != nil:
		return nil, err
	case len(unknown) > 0:
		return nil, fmt.Errorf("%.80s is not something that `patchbay export` writes", unknown[0].String())
	}
	for _, g := range file.Gateways {
		offers = append(offers, Offer{
			Source: source, Current: strings.EqualFold(g.Name, file.Active), NeedsKey: g.NeedsKey || g.KeyEnv != "" || g.KeyCommand != "",
			NeedsHeaders: g.SecretHeaders, Local: Local{KeyVariable: g.KeyEnv, KeyCommand: g.KeyCommand},
			Gateway: settings.Gateway{
				Name: g.Name, Preset: g.Preset, URL: g.URL, Protocol: g.Protocol, Model: g.Model, AuthHeader: g.AuthHeader,
				Headers: g.Headers, Body: g.Body, Flags: g.Flags, Models: g.Models,
			},
		})
	}
	return offers, nil
}
