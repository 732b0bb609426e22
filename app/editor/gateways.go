package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/vault"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// AddGateway saves a new gateway with its secrets, then asks it for its models
// and chooses one. A gateway that does not answer is only a note. It becomes
// active if no other is. Unusable values are a *settings.FieldError.
func (e *Editor) AddGateway(ctx context.Context, g settings.Gateway, secrets Secrets) (Notes, error) {
	InferPreset(&g)
	usePresetProtocol(&g)
	before, _ := e.home.Current()
	notes, err := e.updateSecrets(ctx, func(s *settings.Settings) error {
		addTo(s, &g)
		return e.validateAndSaveSecrets(ctx, s, &g, settings.Gateway{}, secrets)
	})
	if err != nil {
		return nil, err
	}
	if renamed := before.FindFormer(g.Name); renamed != nil {
		notes.add("%s was the name of %s. Threads that still use that name now go to the new gateway.", g.Name, renamed.Name)
	}
	if preset := g.FindPreset(); preset.NeedsKey() && !g.HasKey() && len(g.SecretHeaders) == 0 {
		notes.advise(remedy.Remedy{Action: remedy.SetKey, Gateway: g.Name}, "%s needs a key. Get one at %s.", preset.Name, preset.KeyPage)
	}
	notes = append(notes, e.discoverBriefly(ctx, &g)...)
	// Prices are known only now, and a gateway must not stay without the budget that it was given.
	if err := e.checkGatewayBudget(g.Name, g.Budget); err != nil {
		_, removeErr := e.RemoveGateway(ctx, g.Name)
		return nil, errors.Join(fmt.Errorf("%s was not added: %w", g.Name, err), removeErr)
	}
	return notes, nil
}

// addTo puts a new gateway in the settings, where it becomes active if no other is.
func addTo(s *settings.Settings, g *settings.Gateway) {
	s.Gateways, s.Active = append(s.Gateways, g), cmp.Or(s.Active, g.Name)
}

// InferPreset gives a gateway without a preset the one that its URL belongs to
// or, with no URL either, the one that its name means.
func InferPreset(g *settings.Gateway) {
	if g.Preset != "" {
		return
	}
	address, _ := gateway.ParseURL(g.URL)
	preset := profile.PresetForURL(address)
	// The plan's stand-in must have both its name and its path, so that no local relay gets the login by chance.
	standsInForPlan := g.Name == profile.PlanPreset && gateway.OnLoopback(address) && strings.HasSuffix(address, "/backend-api/codex")
	if g.URL == "" || standsInForPlan {
		preset, _ = profile.FindPreset(g.Name)
	}
	if preset != nil {
		g.Preset = preset.ID
	}
}

// EditGateway changes a gateway. Stored secrets stay unless secrets replaces
// them, or edit clears KeyStored, sets KeyEnv or shortens SecretHeaders. They
// never follow the URL to another origin; nor does a key variable or command,
// unless edit names it again. A new name carries through to every setting that uses it.
func (e *Editor) EditGateway(ctx context.Context, name string, secrets Secrets, edit func(*settings.Gateway)) (Notes, error) {
	var g *settings.Gateway
	var before settings.Gateway
	var oldFingerprint string
	var variableErr error
	notes, err := e.updateSecrets(ctx, func(s *settings.Settings) (err error) {
		if g, err = s.Gateway(name); err != nil {
			return err
		}
		before, oldFingerprint = *g, store.Fingerprint(g)
		before.SecretHeaders = slices.Clone(g.SecretHeaders)
		edit(g)
		if err := updateDependentFields(g, before); err != nil {
			return err
		}
		if variableErr = vault.ForGateway(g).CheckVariable(); variableErr != nil {
			g.KeyEnv = ""
		}
		if err := vault.ForGateway(g).CheckCommand(); err != nil {
			variableErr, g.KeyCommand = err, ""
		}
		if err := e.checkEditedBudget(before, g.Budget); err != nil {
			return err
		}
		s.Redirect(before.Name, g.Name)
		return e.validateAndSaveSecrets(ctx, s, g, before, secrets)
	})
	if err != nil {
		return nil, err
	}
	if variableErr != nil && !g.HasKey() {
		notes.add("%s has no key now: %v.", g.Name, variableErr)
	}
	if g.Name != before.Name {
		e.store.MoveGatewayData(before.Name, g.Name)
	}
	if store.Fingerprint(g) != oldFingerprint {
		notes = append(notes, e.discoverBriefly(ctx, g)...)
	}
	if g.URL != before.URL && g.Model == before.Model {
		notes = append(notes, noteUnlistedModel(e.store.State(), g)...)
	}
	return notes, nil
}

// noteUnlistedModel says if a gateway's chosen model is missing from its list.
func noteUnlistedModel(s *store.State, g *settings.Gateway) (notes Notes) {
	offered := s.Discoveries[g.Name].Listing.DefaultModel()
	if m := s.Catalog.Find(g.Slug(g.Model)); m != nil && !m.Listed && offered != "" {
		notes.add("The new address does not list the chosen model, %s. Choose another, such as %s.", g.Model, g.Slug(offered))
	}
	return notes
}

// updateDependentFields updates the fields that depend on those that were edited.
func updateDependentFields(g *settings.Gateway, before settings.Gateway) error {
	g.Keychain = before.Keychain
	followKeySource(g, before)
	if g.KeyEnv != before.KeyEnv {
		g.KeyEnvFor = ""
	}
	if old := before.FindPreset(); old != nil && g.Preset != "" && g.FindPreset() != old && g.URL == old.URL {
		g.URL = "" // the URL came with the preset, so it goes with it
	}
	return g.Validate()
}

// validateAndSaveSecrets checks a new or edited gateway, and only then touches the keychain.
func (e *Editor) validateAndSaveSecrets(ctx context.Context, s *settings.Settings, g *settings.Gateway, before settings.Gateway, given Secrets) error {
	given, err := validateWithSecrets(g, given)
	if err = cmp.Or(err, s.Validate()); err != nil {
		return err
	}
	return e.saveSecrets(ctx, g, before, given)
}

// saveSecrets takes a gateway and secrets that validateWithSecrets has passed.
func (e *Editor) saveSecrets(ctx context.Context, g *settings.Gateway, before settings.Gateway, given Secrets) error {
	if err := checkSignIn(g, before.SignIn); err != nil {
		return err
	}
	unchanged := given.Key == "" && len(given.Headers) == 0 && g.KeyStored == before.KeyStored &&
		slices.Equal(g.SecretHeaders, before.SecretHeaders) && gateway.Origin(g.URL) == gateway.Origin(before.URL)
	if unchanged {
		return nil
	}
	return e.vault.Save(ctx, vault.ForGateway(g), given)
}

// validateWithSecrets validates a gateway together with its new secrets, and returns them cleaned.
func validateWithSecrets(g *settings.Gateway, given Secrets) (Secrets, error) {
	given, err := vault.Clean(given)
	if err != nil {
		return given, err
	}
	vault.ForGateway(g).Declare(given)
	if err := g.Validate(); err != nil {
		return given, err
	}
	if err := gateway.CheckKeyTransport(g.URL); err != nil && (g.HasKey() || len(g.SecretHeaders) > 0) {
		return given, &settings.FieldError{Gateway: g.Name, Field: "url", Err: err}
	}
	return given, nil
}

// RemoveGateway removes a gateway, its key, and every mention of its models.
// No other takes over from the active one, as that would send open threads to a
// vendor that the user did not choose.
func (e *Editor) RemoveGateway(ctx context.Context, name string) (Notes, error) {
	var noneActive bool
	notes, err := e.updateSecrets(ctx, func(s *settings.Settings) error {
		g, err := s.Gateway(name)
		if err != nil {
			return err
		}
		name = g.Name
		s.Gateways = slices.DeleteFunc(s.Gateways, func(other *settings.Gateway) bool { return other == g })
		noneActive = s.Active == name && len(s.Gateways) > 0
		s.Redirect(name, "")
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.store.MoveGatewayData(name, "")
	if noneActive {
		notes.advise(remedy.Remedy{Action: remedy.ChooseGateway}, "No gateway is active now.")
	}
	return notes, nil
}

// MoveGateway puts a gateway at an index, from 0, in the menu and the picker.
func (e *Editor) MoveGateway(name string, index int) error {
	return e.update(func(s *settings.Settings) error {
		g, err := s.Gateway(name)
		if err != nil {
			return err
		}
		if index < 0 || index >= len(s.Gateways) {
			return fmt.Errorf("the position must be from 1 to %d", len(s.Gateways))
		}
		others := slices.DeleteFunc(s.Gateways, func(other *settings.Gateway) bool { return other == g })
		s.Gateways = slices.Insert(others, index, g)
		return nil
	})
}

// Probe asks a gateway that is not saved yet, or not in this form, for its
// models. It saves nothing. The error is a *settings.FieldError, also for a
// refused key, or a *catalog.DiscoveryError.
func (e *Editor) Probe(ctx context.Context, g settings.Gateway, secrets Secrets) (*catalog.Listing, error) {
	InferPreset(&g)
	usePresetProtocol(&g)
	secrets, err := e.draftSecrets(ctx, &g, secrets)
	if err != nil {
		return nil, err
	}
	upstream := e.store.Connect(&g)
	if !g.IsPlan() {
		upstream.Secrets = func(context.Context) (Secrets, error) { return secrets, nil }
	}
	listing, err := catalog.Discover(ctx, upstream)
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok && failure.Fault == record.BadKey {
		return nil, &settings.FieldError{Field: keyField(&g), Err: err}
	}
	if err != nil {
		return nil, err
	}
	if err := checkDraftWire(ctx, upstream, listing); err != nil {
		return nil, err
	}
	return listing, nil
}

// draftSecrets validates a gateway that is not saved, and returns all the secrets that it would send.
func (e *Editor) draftSecrets(ctx context.Context, g *settings.Gateway, given Secrets) (Secrets, error) {
	given, err := validateWithSecrets(g, given)
	if err == nil {
		err = checkSignIn(g, settings.SignIn{})
	}
	if err != nil {
		return Secrets{}, err
	}
	owner := vault.ForGateway(g)
	secrets, err := e.vault.Merge(ctx, owner, given)
	if err != nil {
		return Secrets{}, err
	}
	if g.KeyEnv != "" {
		if secrets.Key, err = owner.KeyFromEnvironment(); err != nil {
			return Secrets{}, &settings.FieldError{Field: "key_env", Err: err}
		}
	}
	if g.KeyCommand != "" {
		if secrets.Key, err = e.vault.KeyFromCommand(ctx, owner); err != nil {
			return Secrets{}, &settings.FieldError{Field: "key_command", Err: err}
		}
	}
	return secrets, nil
}

// keyField names the field beside which a form shows that a key was refused.
func keyField(g *settings.Gateway) string {
	if g.KeyCommand != "" {
		return "key_command"
	}
	return "key"
}
