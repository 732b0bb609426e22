package vault

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Owner is the part of the settings that has secrets: a gateway, or search.
type Owner struct {
	credential         *settings.Credential
	headers            *[]string // names of the secret ones
	label              string
	origin             string // the only place to which they may go
	SetKeyCommand      string // the command that stores a new key
	setVariableCommand string // the command that lets a key variable go to origin, less its last word
}

// ForGateway returns the owner of a gateway's secrets.
func ForGateway(g *settings.Gateway) Owner {
	name := g.Name
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}) {
		name = "NAME" // the shell would not take it as it is
	}
	edit := "patchbay gateway edit " + name
	return Owner{&g.Credential, &g.SecretHeaders, g.Name, gateway.Origin(g.URL), edit + " --key-stdin", edit + " --key-env"}
}

// ForSearch returns the owner of the search key.
func ForSearch(s *settings.Search) Owner {
	return Owner{&s.Credential, new([]string), "search", s.Origin(), "patchbay set search.key", "patchbay set search.key_env"}
}

func (o Owner) inKeychain() bool { return o.credential.KeyStored || len(*o.headers) > 0 }

// CheckVariable refuses a key variable that was named for another origin.
func (o Owner) CheckVariable() error {
	if o.credential.KeyEnv == "" || o.credential.KeyEnvFor == o.origin {
		return nil
	}
	return fmt.Errorf("the key in %s was given for %s and is not sent to %s; if it is good there too, name the variable again in the window or with `%s %[1]s`", o.credential.KeyEnv, o.credential.KeyEnvFor, o.origin, o.setVariableCommand)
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
	}
	o.credential.KeyStored = (o.credential.KeyStored || given.Key != "") && o.credential.KeyEnv == ""
	names := slices.AppendSeq(slices.Clone(*o.headers), maps.Keys(given.Headers))
	slices.Sort(names)
	*o.headers = slices.Compact(names)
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
