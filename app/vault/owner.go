package vault

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Owner is the part of the settings that has secrets: a gateway, or search.
type Owner struct {
	credential *settings.Credential
	signIn     *settings.SignIn
	headers    *[]string // names of the secret ones
	label      string    // starts the name of the keychain item
	gateway    string    // empty for search
	origin     string    // the only place to which the secrets may go
}

// ForGateway returns the owner of a gateway's secrets.
func ForGateway(g *settings.Gateway) Owner {
	return Owner{credential: &g.Credential, signIn: &g.SignIn, headers: &g.SecretHeaders, label: g.Name, gateway: g.Name, origin: gateway.Origin(g.URL)}
}

// ForSearch returns the owner of the search key.
func ForSearch(s *settings.Search) Owner {
	return Owner{credential: &s.Credential, signIn: new(settings.SignIn), headers: new([]string), label: "search", origin: s.Origin()}
}

// needsKey attaches to err the remedy of giving the owner a key.
func (o Owner) needsKey(err error) error {
	if o.gateway == "" {
		return remedy.Remedy{Action: remedy.SetSearchKey}.For(err)
	}
	return remedy.Remedy{Action: remedy.SetKey, Gateway: o.gateway}.For(err)
}

func (o Owner) inKeychain() bool { return o.credential.KeyStored || len(*o.headers) > 0 }

// CheckVariable refuses a key variable that was named for another origin.
func (o Owner) CheckVariable() error {
	if o.credential.KeyEnv == "" || o.credential.KeyEnvFor == o.origin {
		return nil
	}
	err := fmt.Errorf("the key in %s was given for %s and is not sent to %s until the variable is named again", o.credential.KeyEnv, o.credential.KeyEnvFor, o.origin)
	return remedy.Remedy{Action: remedy.NameKeyVariable, Gateway: o.gateway, Subject: o.credential.KeyEnv}.For(err)
}

// KeyFromEnvironment reads the key from the owner's variable.
func (o Owner) KeyFromEnvironment() (string, error) {
	if err := o.CheckVariable(); err != nil {
		return "", err
	}
	key, err := cleanKey(os.Getenv(o.credential.KeyEnv))
	if err != nil {
		return "", fmt.Errorf("the variable %s: %w", o.credential.KeyEnv, err)
	}
	if key == "" {
		return "", fmt.Errorf("the variable %s, which should hold the key, is not set for Patchbay; set it and start Patchbay again", o.credential.KeyEnv)
	}
	return key, nil
}

// Declare makes the settings name the given secrets.
func (o Owner) Declare(given Secrets) {
	if given.Key != "" {
		o.credential.KeyEnv = ""
		o.signIn.SetKeyCommand("")
	}
	o.credential.KeyStored = (o.credential.KeyStored || given.Key != "") && o.credential.KeyEnv == "" && !o.hasCommand()
	names := slices.AppendSeq(slices.Clone(*o.headers), maps.Keys(given.Headers))
	slices.Sort(names)
	*o.headers = slices.Compact(names)
}

// KeySource says in a few words where the owner's key comes from.
func (o Owner) KeySource() string {
	if o.hasCommand() {
		return "command"
	}
	return KeySource(*o.credential)
}

// KeySource says in a few words where a key is kept.
func KeySource(c settings.Credential) string {
	switch {
	case c.KeyEnv != "":
		return "$" + c.KeyEnv
	case c.KeyStored:
		return "keychain"
	}
	return "none"
}
