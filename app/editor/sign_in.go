package editor

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"patchbay/app/keycommand"
	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
)

// FillURL sets a gateway's URL from the blanks of its preset, such as project and region. Blanks that
// are not given keep the values in the present URL. The error is a *settings.FieldError that names the blank.
func FillURL(g *settings.Gateway, given map[string]string) error {
	preset := cmp.Or(g.FindPreset(), &profile.Preset{})
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(preset.Blanks, func(blank profile.Blank) bool { return blank.Name == name }) {
			return &settings.FieldError{Field: name, Err: errors.New("this gateway's preset has no use for it")}
		}
	}
	if pasted := given["resource"]; strings.Contains(pasted, ".") {
		g.URL = pasted // Azure's portal shows a resource's whole URL.
		return nil
	}
	present, _ := gateway.ParseURL(g.URL)
	known, values := preset.ReadURL(present), map[string]string{}
	maps.Copy(values, known)
	maps.Copy(values, given)
	filled, err := preset.FillURL(values)
	if bad, ok := errors.AsType[*profile.BlankError](err); ok {
		return &settings.FieldError{Field: bad.Blank.Name, Err: err}
	}
	address, _ := url.Parse(filled)
	if present != "" && known == nil {
		filled = gateway.Origin(present) + address.Path // A private endpoint or a relay keeps its own host.
	}
	g.URL = filled
	return nil
}

// UsePresetCommand gives a new gateway that has no key its vendor's own command, such as gcloud.
func UsePresetCommand(g *settings.Gateway) {
	if preset := g.FindPreset(); preset != nil && !g.HasKey() {
		g.SetKeyCommand(preset.KeyCommand)
	}
}

// hasVendorsOwnURL reports whether the URL is one that the preset's blanks make.
func hasVendorsOwnURL(g *settings.Gateway) bool {
	address, _ := gateway.ParseURL(g.URL)
	return g.FindPreset() != nil && g.FindPreset().ReadURL(address) != nil
}

// usePresetProtocol writes down the protocol that a preset wants for new gateways, if the URL is one for it.
func usePresetProtocol(g *settings.Gateway) {
	preset := g.FindPreset()
	if preset == nil || preset.NewWire == "" || g.Protocol != "" {
		return
	}
	address, _ := gateway.ParseURL(cmp.Or(g.URL, preset.URL))
	switch ending := path.Base(address); {
	case ending == path.Base(preset.Paths[preset.Wires[0]]):
		// This is the path of the protocol that the preset had before.
	case ending == path.Base(preset.URL), gateway.Origin(address) == gateway.Origin(preset.URL):
		g.Protocol = string(preset.NewWire)
	default:
		g.Protocol = string(profile.Auto) // A relay may speak either.
	}
}

// followKeySource lets the source of a key that an edit named replace the other.
func followKeySource(g *settings.Gateway, before settings.Gateway) {
	switch preset := g.FindPreset(); {
	case g.KeyCommand != before.KeyCommand && g.KeyCommand != "":
		g.SetKeyCommand(g.KeyCommand)
		g.KeyEnv = ""
	case g.KeyEnv != before.KeyEnv && g.KeyEnv != "":
		g.SetKeyCommand("")
	case hasVendorsOwnURL(g) && g.KeyCommand == preset.KeyCommand:
		g.KeyCommandFor = "" // Each region has its own host, and the vendor's token is good for all.
	}
}

// checkSignIn tries what can be tried without asking the gateway, and makes paths independent of the working folder.
func checkSignIn(g *settings.Gateway, before settings.SignIn) error {
	if g.KeyCommand != "" {
		if _, err := keycommand.Split(g.KeyCommand); err != nil {
			return &settings.FieldError{Field: "key_command", Err: err}
		}
		g.KeyCommandFolder = cmp.Or(g.KeyCommandFolder, keycommand.Folder(g.KeyCommand))
	}
	// A file that has gone missing must not block an edit of something else.
	if g.CACert == before.CACert && g.ClientCert == before.ClientCert && g.ClientKey == before.ClientKey {
		return nil
	}
	for _, file := range g.CertificateFiles() {
		if absolute, err := filepath.Abs(keycommand.ExpandHome(*file.Path)); err == nil && *file.Path != "" {
			*file.Path = absolute
		}
	}
	return checkCertificates(g.SignIn)
}

func checkCertificates(signIn settings.SignIn) error {
	read := vault.Certificates(signIn)
	if read == nil {
		return nil
	}
	certificates, err := read()
	if err != nil {
		return err
	}
	if err := (gateway.Certificates{Authority: certificates.Authority}).Check(); err != nil {
		return &settings.FieldError{Field: "ca_cert", Err: err}
	}
	if err := certificates.Check(); err != nil {
		return &settings.FieldError{Field: "client_cert", Err: err}
	}
	return nil
}
