package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// brieflyAsk is how long a command waits for a list that it can do without.
const brieflyAsk = 2 * time.Second

// AddGateway saves a new gateway with its secrets, then asks it for its models
// and chooses one. A gateway that does not answer is only a note. It becomes
// active if no other is. Unusable values are a *settings.FieldError.
func (a *App) AddGateway(ctx context.Context, g settings.Gateway, secrets Secrets) (Notes, error) {
	InferPreset(&g)
	notes, err := a.updateSecrets(ctx, func(s *settings.Settings) error {
		s.Gateways, s.Active = append(s.Gateways, &g), cmp.Or(s.Active, g.Name)
		return a.settle(ctx, s, &g, settings.Gateway{}, secrets)
	})
	if err != nil {
		return nil, err
	}
	if preset := g.FindPreset(); preset != nil && !preset.Local && !g.HasKey() && len(g.SecretHeaders) == 0 {
		notes.add("%s needs a key. Get one at %s, then give it in the window or with `%s`.", preset.Name, preset.KeyPage, gatewayHolder(&g).remedy)
	}
	return append(notes, a.discoverBriefly(ctx, &g)...), nil
}

// InferPreset gives a gateway without a preset the one that its URL belongs to
// or, with no URL either, the one that its name means.
func InferPreset(g *settings.Gateway) {
	if g.Preset != "" {
		return
	}
	address, _ := gateway.ParseURL(g.URL)
	preset := profile.PresetForURL(address)
	if g.URL == "" {
		preset, _ = profile.FindPreset(g.Name)
	}
	if preset != nil {
		g.Preset = preset.ID
	}
}

// EditGateway changes a gateway. Stored secrets stay unless secrets replaces
// them, or edit clears KeyStored, sets KeyEnv or shortens SecretHeaders. They
// never follow the URL to another origin; nor does a key variable, unless edit
// clears KeyEnvFor. A new name carries through to every setting that uses it.
func (a *App) EditGateway(ctx context.Context, name string, secrets Secrets, edit func(*settings.Gateway)) (Notes, error) {
	var g *settings.Gateway
	var before settings.Gateway
	var oldSetup string
	var stranded error
	notes, err := a.updateSecrets(ctx, func(s *settings.Settings) (err error) {
		if g, err = s.Gateway(name); err != nil {
			return err
		}
		before, oldSetup = *g, setupOf(g)
		before.SecretHeaders = slices.Clone(g.SecretHeaders)
		edit(g)
		if err := followEdit(g, before); err != nil {
			return err
		}
		if stranded = gatewayHolder(g).checkVariable(); stranded != nil {
			g.KeyEnv = ""
		}
		s.Redirect(before.Name, g.Name)
		return a.settle(ctx, s, g, before, secrets)
	})
	if err != nil {
		return nil, err
	}
	if stranded != nil && !g.HasKey() {
		notes.add("%s has no key now: %v.", g.Name, stranded)
	}
	if g.Name != before.Name {
		a.moveData(before.Name, g.Name)
	}
	if setupOf(g) != oldSetup {
		notes = append(notes, a.discoverBriefly(ctx, g)...)
	}
	if g.URL != before.URL && g.Model == before.Model {
		notes = append(notes, a.State().doubtModel(g)...)
	}
	return notes, nil
}

// doubtModel says if a gateway's chosen model is missing from its list.
func (s *State) doubtModel(g *settings.Gateway) (notes Notes) {
	offered := s.Discoveries[g.Name].Listing.DefaultModel()
	if m := s.Catalog.Find(g.Slug(g.Model)); m != nil && !m.Listed && offered != "" {
		notes.add("The new address does not list the chosen model, %s. Choose another, such as %s.", g.Model, g.Slug(offered))
	}
	return notes
}

// followEdit updates the fields that depend on those that were edited.
func followEdit(g *settings.Gateway, before settings.Gateway) error {
	g.Keychain = before.Keychain
	if g.KeyEnv != before.KeyEnv {
		g.KeyEnvFor = ""
	}
	if old := before.FindPreset(); old != nil && g.Preset != "" && g.FindPreset() != old && g.URL == old.URL {
		g.URL = "" // the URL came with the preset, so it goes with it
	}
	return g.Validate()
}

// settle checks a new or edited gateway, and only then touches the keychain.
func (a *App) settle(ctx context.Context, s *settings.Settings, g *settings.Gateway, before settings.Gateway, given Secrets) error {
	given, err := admit(g, given)
	if err = cmp.Or(err, s.Validate()); err != nil {
		return err
	}
	unchanged := given.Key == "" && len(given.Headers) == 0 && g.KeyStored == before.KeyStored &&
		slices.Equal(g.SecretHeaders, before.SecretHeaders) && gateway.Origin(g.URL) == gateway.Origin(before.URL)
	if unchanged {
		return nil
	}
	return a.store(ctx, gatewayHolder(g), given)
}

// admit validates a gateway together with its new secrets, and returns them cleaned.
func admit(g *settings.Gateway, given Secrets) (Secrets, error) {
	given, err := cleanSecrets(given)
	if err != nil {
		return given, err
	}
	gatewayHolder(g).declare(given)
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
func (a *App) RemoveGateway(ctx context.Context, name string) (Notes, error) {
	var orphaned bool
	notes, err := a.updateSecrets(ctx, func(s *settings.Settings) error {
		g, err := s.Gateway(name)
		if err != nil {
			return err
		}
		name = g.Name
		s.Gateways = slices.DeleteFunc(s.Gateways, func(other *settings.Gateway) bool { return other == g })
		orphaned = s.Active == name && len(s.Gateways) > 0
		s.Redirect(name, "")
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.moveData(name, "")
	if orphaned {
		notes.add("No gateway is active now. Choose one in the window or with `patchbay use GATEWAY`.")
	}
	return notes, nil
}

// moveData carries a gateway's models and lessons to its new name, or with none
// drops them. Both can be gathered again, so a failure costs little.
func (a *App) moveData(from, to string) {
	_ = a.discoveryFile().Update(func(all *map[string]Discovery) {
		if found, ok := (*all)[from]; ok && to != "" {
			(*all)[to] = found
		}
		delete(*all, from)
	})
	_ = a.lessonFile().Update(func(lessons *[]profile.Lesson) {
		for i := range *lessons {
			if lesson := &(*lessons)[i]; lesson.Gateway == from {
				lesson.Gateway = to
			}
		}
		*lessons = slices.DeleteFunc(*lessons, func(lesson profile.Lesson) bool { return lesson.Gateway == "" })
	})
}

// MoveGateway puts a gateway at an index, from 0, in the menu and the picker.
func (a *App) MoveGateway(name string, index int) error {
	return a.update(func(s *settings.Settings) error {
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
func (a *App) Probe(ctx context.Context, g settings.Gateway, secrets Secrets) (*catalog.Listing, error) {
	InferPreset(&g)
	secrets, err := admit(&g, secrets)
	if err == nil {
		secrets, err = a.gather(ctx, gatewayHolder(&g), secrets)
	}
	if err == nil && g.KeyEnv != "" {
		if secrets.Key, err = gatewayHolder(&g).keyFromEnvironment(); err != nil {
			err = &settings.FieldError{Field: "key_env", Err: err}
		}
	}
	if err != nil {
		return nil, err
	}
	upstream := a.connect(&g)
	upstream.Secrets = func(context.Context) (Secrets, error) { return secrets, nil }
	listing, err := catalog.Discover(ctx, upstream)
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok && failure.Fault == record.BadKey {
		return nil, &settings.FieldError{Field: "key", Err: err}
	}
	return listing, err
}

// FreeName returns wanted, or wanted with a number if a gateway has that name.
func (s *State) FreeName(wanted string) string {
	name := wanted
	for n := 2; s.Settings.Find(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}
