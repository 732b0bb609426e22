package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"patchbay/app/keychain"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Secrets are a key and secret headers as the user has just given them.
type Secrets = gateway.Secrets

// holder is the part of the settings that has secrets: a gateway, or search.
type holder struct {
	*settings.Credential
	headers *[]string // names of the secret ones
	label   string
	origin  string // the only place to which they may go
	remedy  string // the command that stores a new key
	rebind  string // the command that lets a key variable go to origin, less its last word
}

func gatewayHolder(g *settings.Gateway) holder {
	name := g.Name
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}) {
		name = "NAME" // the shell would not take it as it is
	}
	edit := "patchbay gateway edit " + name
	return holder{&g.Credential, &g.SecretHeaders, g.Name, gateway.Origin(g.URL), edit + " --key-stdin", edit + " --key-env"}
}

func searchHolder(s *settings.Search) holder {
	return holder{&s.Credential, new([]string), "search", s.Origin(), "patchbay set search.key", "patchbay set search.key_env"}
}

func (h holder) inKeychain() bool { return h.KeyStored || len(*h.headers) > 0 }

// reader returns what supplies a holder's secrets to each request, or nil if it has none.
func (a *App) reader(h holder) func(context.Context) (Secrets, error) {
	if h.KeyEnv == "" && !h.inKeychain() {
		return nil
	}
	return func(ctx context.Context) (secrets Secrets, err error) {
		if h.inKeychain() {
			if secrets, err = a.stored(ctx, h); err != nil {
				return Secrets{}, err
			}
		}
		if h.KeyEnv != "" {
			secrets.Key, err = h.keyFromEnvironment()
		}
		return secrets, err
	}
}

// checkVariable refuses a key variable that was named for another origin.
func (h holder) checkVariable() error {
	if h.KeyEnv == "" || h.KeyEnvFor == h.origin {
		return nil
	}
	return fmt.Errorf("the key in %s was given for %s and is not sent to %s; if it is good there too, name the variable again in the window or with `%s %[1]s`", h.KeyEnv, h.KeyEnvFor, h.origin, h.rebind)
}

func (h holder) keyFromEnvironment() (string, error) {
	if err := h.checkVariable(); err != nil {
		return "", err
	}
	key, err := cleanKey(os.Getenv(h.KeyEnv))
	if err != nil {
		return "", fmt.Errorf("the variable %s: %w", h.KeyEnv, err)
	}
	if key == "" {
		return "", fmt.Errorf("the variable %s, which should hold the key, is not set for Patchbay; set it and start Patchbay again", h.KeyEnv)
	}
	return key, nil
}

// stored returns the secrets that the settings ask for, if they were saved for the present origin.
func (a *App) stored(ctx context.Context, h holder) (Secrets, error) {
	item, err := keychain.Item{}, keychain.ErrMissing
	if h.Keychain != "" {
		item, err = a.keys.Get(ctx, h.Keychain)
	}
	switch {
	case errors.Is(err, keychain.ErrMissing):
		return Secrets{}, fmt.Errorf("%w; give it again in the window or with `%s`", err, h.remedy)
	case err != nil:
		return Secrets{}, err
	case item.Origin != h.origin:
		return Secrets{}, fmt.Errorf("the stored key was saved for %s and is not sent to %s; give the key for the new address in the window or with `%s`", item.Origin, h.origin, h.remedy)
	}
	secrets := Secrets{Headers: map[string]string{}}
	if h.KeyStored {
		secrets.Key = item.Key
	}
	for _, name := range *h.headers {
		if secrets.Headers[name] = item.Headers[name]; item.Headers[name] == "" {
			return Secrets{}, fmt.Errorf("the secret header %s has no stored value; give it in the window or with --secret-header", name)
		}
	}
	return secrets, nil
}

// declare makes the settings name the given secrets.
func (h holder) declare(given Secrets) {
	if given.Key != "" {
		h.KeyEnv = ""
	}
	h.KeyStored = (h.KeyStored || given.Key != "") && h.KeyEnv == ""
	names := slices.AppendSeq(slices.Clone(*h.headers), maps.Keys(given.Headers))
	slices.Sort(names)
	*h.headers = slices.Compact(names)
}

// gather joins the given secrets to the stored ones that they do not replace.
func (a *App) gather(ctx context.Context, h holder, given Secrets) (Secrets, error) {
	keptHeaders := slices.DeleteFunc(slices.Clone(*h.headers), func(name string) bool { return given.Headers[name] != "" })
	kept := h
	kept.Credential, kept.headers = &settings.Credential{KeyStored: h.KeyStored && given.Key == "", Keychain: h.Keychain}, &keptHeaders
	if !kept.inKeychain() {
		return given, nil
	}
	all, err := a.stored(ctx, kept)
	if err != nil {
		return Secrets{}, &settings.FieldError{Field: "key", Err: err}
	}
	if given.Key != "" {
		all.Key = given.Key
	}
	maps.Copy(all.Headers, given.Headers)
	return all, nil
}

// store puts a holder's secrets in a new keychain item, which the holder then names.
func (a *App) store(ctx context.Context, h holder, given Secrets) error {
	if !h.inKeychain() {
		h.Keychain = ""
		return nil
	}
	all, err := a.gather(ctx, h, given)
	if err != nil {
		return err
	}
	if h.Keychain, err = a.keys.Add(ctx, h.label, keychain.Item{Origin: h.origin, Key: all.Key, Headers: all.Headers}); err != nil {
		return &settings.FieldError{Field: "key", Err: err}
	}
	return nil
}

// updateSecrets is update for edits that add or drop keychain items. It removes
// whichever items the saved settings do not name: the old ones, or on failure the new.
func (a *App) updateSecrets(ctx context.Context, edit func(*settings.Settings) error) (notes Notes, err error) {
	var before, after []string
	err = a.update(func(s *settings.Settings) error {
		before = keychainItems(s)
		defer func() { after = keychainItems(s) }()
		return edit(s)
	})
	unused, used := before, after
	if err != nil {
		unused, used = after, before
	}
	for _, id := range unused {
		if slices.Contains(used, id) {
			continue
		}
		if err := a.keys.Remove(context.WithoutCancel(ctx), id); err != nil {
			notes.add("The old key is still in the keychain, as %q: %v.", id, err)
		}
	}
	return notes, err
}

func keychainItems(s *settings.Settings) []string {
	ids := []string{s.Search.Keychain}
	for _, g := range s.Gateways {
		ids = append(ids, g.Keychain)
	}
	return ids
}
