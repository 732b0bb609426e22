package editor

import (
	"cmp"
	"context"
	"errors"

	"patchbay/app/codexsync"
	"patchbay/app/process"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/vault"
	"patchbay/proxy/gateway"
)

// Set changes one of settings.Keys. An unusable value is a *settings.FieldError.
func (e *Editor) Set(ctx context.Context, name, value string) (Notes, error) {
	key, err := settings.FindKey(name)
	if err != nil {
		return nil, err
	}
	var before, after settings.Settings
	notes, err := e.updateSecrets(ctx, func(s *settings.Settings) error {
		before = *s
		if err := key.Set(s, value); err != nil {
			return err
		}
		if g, _, _ := s.Split(s.VisionModel); key.Name == "vision_model" && g != nil && g.IsPlan() {
			return &settings.FieldError{Field: key.Name, Err: errors.New("the ChatGPT plan serves only Codex's own requests; choose a model of another gateway")}
		}
		if key.Name == "search.key_env" && s.Search.KeyEnv != "" {
			s.Search.Credential = settings.Credential{KeyEnv: s.Search.KeyEnv}
		}
		err := cmp.Or(s.Validate(), e.checkOverallBudget(s, before.Budget))
		after = *s
		return err
	})
	if err != nil {
		return nil, err
	}
	if after.Listen != before.Listen {
		notes = append(notes, e.moveCodexTo(after.Listen)...)
	}
	if after.Search != before.Search {
		notes = append(notes, e.searchAdvice(ctx, &after.Search)...)
	}
	if key.Kind == settings.Slug && key.Get(&after) != "" {
		if _, err := e.store.State().Model(key.Get(&after)); err != nil {
			notes.add("Saved, but %v", err)
		}
	}
	if key.Kind == settings.Period && !after.CaptureUntil.IsZero() {
		notes.add("Until %s, prompts and answers are saved in %s.", after.CaptureUntil.Format("15:04"), e.home.CaptureFolder())
	}
	return notes, nil
}

// moveCodexTo points Codex at a new address, unless another program is there.
func (e *Editor) moveCodexTo(address string) (notes Notes) {
	if err := process.CheckAddress(e.home, address); err != nil {
		notes.add("Saved, but %v.", err)
		return notes
	}
	return e.syncCodex(codexsync.Change{Address: address})
}

func (e *Editor) searchAdvice(ctx context.Context, s *settings.Search) (notes Notes) {
	switch {
	case s.Provider == "":
	case s.Provider == "searxng":
		if s.URL == "" {
			notes.advise(remedy.Remedy{Action: remedy.SetSearchURL}, "SearXNG needs its address.")
		}
	case !s.HasKey():
		notes.advise(remedy.Remedy{Action: remedy.SetSearchKey}, "This service needs a key.")
	case s.KeyEnv != "":
		if err := vault.ForSearch(s).CheckVariable(); err != nil {
			notes.add("Saved, but %v.", err)
		}
	default:
		if _, err := e.vault.Stored(ctx, vault.ForSearch(s)); err != nil {
			notes.add("Saved, but %v.", err)
		}
	}
	return notes
}

// SetSearchKey stores the key for the present search service and address. An
// empty one removes it.
func (e *Editor) SetSearchKey(ctx context.Context, key string) (Notes, error) {
	given, err := vault.Clean(Secrets{Key: key})
	if err != nil {
		return nil, err
	}
	return e.updateSecrets(ctx, func(s *settings.Settings) error {
		s.Search.Credential = settings.Credential{KeyStored: given.Key != ""}
		if given.Key != "" && s.Search.Provider == "" {
			return &settings.FieldError{Field: "search.provider", Err: errors.New("choose the service before its key")}
		}
		if err := gateway.CheckKeyTransport(s.Search.URL); err != nil && given.Key != "" && s.Search.URL != "" {
			return &settings.FieldError{Field: "search.url", Err: err}
		}
		return e.vault.Save(ctx, vault.ForSearch(&s.Search), given)
	})
}
