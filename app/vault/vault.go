// Package vault gives each gateway, and the search service, its secrets, and
// keeps them from going to any address but the one that they were given for.
package vault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"patchbay/app/keychain"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Secrets are a key and secret headers as the user has just given them.
type Secrets = gateway.Secrets

// Vault holds one installation's secrets. It is safe for concurrent use.
type Vault struct {
	keys     *keychain.Keychain
	commands sync.Map // of *keycommand.Source, by commandKey
}

// New returns the vault of a home, without touching the keychain.
func New(home settings.Home) *Vault { return &Vault{keys: keychain.New(string(home))} }

// Remove deletes a keychain item that the settings no longer name.
func (v *Vault) Remove(ctx context.Context, id string) error { return v.keys.Remove(ctx, id) }

// Reader returns what supplies an owner's secrets to each request, or nil if it has none.
func (v *Vault) Reader(o Owner) func(context.Context) (Secrets, error) {
	if o.credential.KeyEnv == "" && !o.inKeychain() && !o.hasCommand() {
		return nil
	}
	return func(ctx context.Context) (secrets Secrets, err error) {
		if o.inKeychain() {
			if secrets, err = v.Stored(ctx, o); err != nil {
				return Secrets{}, err
			}
		}
		if o.credential.KeyEnv != "" {
			secrets.Key, err = o.KeyFromEnvironment()
		}
		if o.hasCommand() {
			secrets.Key, err = v.KeyFromCommand(ctx, o)
		}
		return secrets, err
	}
}

// Stored returns the secrets that the settings ask for, if they were saved for the present origin.
func (v *Vault) Stored(ctx context.Context, o Owner) (Secrets, error) {
	item, err := keychain.Item{}, keychain.ErrMissing
	if o.credential.Keychain != "" {
		item, err = v.keys.Get(ctx, o.credential.Keychain)
	}
	switch {
	case errors.Is(err, keychain.ErrMissing):
		return Secrets{}, o.needsKey(err)
	case err != nil:
		return Secrets{}, err
	case item.Origin != o.origin:
		return Secrets{}, o.needsKey(fmt.Errorf("the stored key was saved for %s and is not sent to %s", item.Origin, o.origin))
	}
	secrets := Secrets{Headers: map[string]string{}}
	if o.credential.KeyStored {
		secrets.Key = item.Key
	}
	for _, name := range *o.headers {
		secrets.Headers[name] = item.Headers[name]
		if item.Headers[name] == "" {
			err := fmt.Errorf("the secret header %s has no stored value", name)
			return Secrets{}, remedy.Remedy{Action: remedy.SetSecretHeader, Gateway: o.gateway, Subject: name}.For(err)
		}
	}
	return secrets, nil
}

// Merge joins the given secrets to the stored ones that they do not replace.
func (v *Vault) Merge(ctx context.Context, o Owner, given Secrets) (Secrets, error) {
	keptHeaders := slices.DeleteFunc(slices.Clone(*o.headers), func(name string) bool { return given.Headers[name] != "" })
	kept := o
	kept.credential, kept.headers = &settings.Credential{KeyStored: o.credential.KeyStored && given.Key == "", Keychain: o.credential.Keychain}, &keptHeaders
	if !kept.inKeychain() {
		return given, nil
	}
	all, err := v.Stored(ctx, kept)
	if err != nil {
		return Secrets{}, &settings.FieldError{Field: "key", Err: err}
	}
	if given.Key != "" {
		all.Key = given.Key
	}
	maps.Copy(all.Headers, given.Headers)
	return all, nil
}

// Save puts an owner's secrets in a new keychain item, which the owner then names.
func (v *Vault) Save(ctx context.Context, o Owner, given Secrets) error {
	if !o.inKeychain() {
		o.credential.Keychain = ""
		return nil
	}
	all, err := v.Merge(ctx, o, given)
	if err != nil {
		return err
	}
	if o.credential.Keychain, err = v.keys.Add(ctx, o.label, keychain.Item{Origin: o.origin, Key: all.Key, Headers: all.Headers}); err != nil {
		return &settings.FieldError{Field: "key", Err: err}
	}
	return nil
}

// checkLimit is how long a listing waits for a keychain, which may be locked.
const checkLimit = time.Second

// CheckedKeySource is KeySource, but says so if the keychain lacks the key, as
// it does when the settings were copied from another computer.
func (v *Vault) CheckedKeySource(ctx context.Context, c settings.Credential) string {
	if !c.KeyStored {
		return KeySource(c)
	}
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	switch _, err := v.keys.Get(ctx, c.Keychain); {
	case errors.Is(err, keychain.ErrMissing):
		return "missing"
	case err != nil:
		return "unreadable"
	}
	return KeySource(c)
}
