package editor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"patchbay/app/codexsync"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/app/transfer"
)

// OwnOffers is PlanImport for this user's providers in Codex and cc-switch. It
// returns what it found even if one of the two cannot be read.
func (e *Editor) OwnOffers(ctx context.Context) ([]transfer.Offer, error) {
	codex, err := codexsync.Config(e.home)
	if err != nil {
		return nil, err
	}
	offers, readErr := transfer.Own(codex)
	for i := range offers {
		offers[i].Allowed = true // The user has bound each variable and command to its host already.
	}
	offers, err = e.PlanImport(ctx, offers)
	return offers, errors.Join(readErr, err)
}

// Import adds the new ones of the offers that PlanImport returned, and returns
// their names. One that fails does not keep the others out.
func (e *Editor) Import(ctx context.Context, offers []transfer.Offer) (added []string, notes Notes, err error) {
	if !slices.ContainsFunc(offers, func(offer transfer.Offer) bool { return offer.IsNew() }) {
		return nil, nil, nil
	}
	var saved []*settings.Gateway
	// One change holds them all, since each change reads and writes the whole file.
	leftovers, saveErr := e.updateSecrets(ctx, func(s *settings.Settings) error {
		for _, offer := range offers {
			if !offer.IsNew() {
				continue
			}
			g, secrets := bindLocal(offer, &notes)
			if failure := e.importInto(ctx, s, g, secrets); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s was not imported: %w", g.Name, failure))
				continue
			}
			saved, added = append(saved, g), append(added, g.Name)
			noteMissingSecrets(offer, g, &notes)
		}
		return nil
	})
	if saveErr != nil {
		return nil, leftovers, errors.Join(err, fmt.Errorf("nothing was imported: %w", saveErr))
	}
	return added, append(notes, e.discoverAll(ctx, saved)...), err
}

// importInto leaves the settings as they were if it fails.
func (e *Editor) importInto(ctx context.Context, s *settings.Settings, g *settings.Gateway, secrets Secrets) error {
	if s.Find(g.Name) != nil {
		return fmt.Errorf("there is already a gateway named %s", g.Name)
	}
	usePresetProtocol(g)
	secrets, err := validateWithSecrets(g, secrets)
	if err != nil {
		return err
	}
	if err := e.saveSecrets(ctx, g, settings.Gateway{}, secrets); err != nil {
		return err
	}
	addTo(s, g)
	return nil
}

// bindLocal is the only place where an offer's variables and command reach the settings.
func bindLocal(offer transfer.Offer, notes *Notes) (*settings.Gateway, Secrets) {
	g, secrets := offer.Gateway, Secrets{Key: offer.Secrets.Key, Headers: map[string]string{}}
	maps.Copy(secrets.Headers, offer.Secrets.Headers)
	if !offer.Allowed {
		return &g, secrets
	}
	if offer.Local.KeyCommand != "" && offer.Local.KeyVariable == "" {
		g.SetKeyCommand(offer.Local.KeyCommand)
	}
	if g.KeyEnv = offer.Local.KeyVariable; g.KeyEnv != "" && os.Getenv(g.KeyEnv) != "" {
		secrets.Key = "" // Codex prefers the variable too
	}
	for _, header := range slices.Sorted(maps.Keys(offer.Local.HeaderVariables)) {
		variable := offer.Local.HeaderVariables[header]
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
			secrets.Headers[header] = value
			notes.add("%s: the header %s keeps the value that %s has now.", g.Name, header, variable)
		} else {
			notes.add("%s: the header %s is left out, as %s is not set.", g.Name, header, variable)
		}
	}
	return &g, secrets
}

func noteMissingSecrets(offer transfer.Offer, g *settings.Gateway, notes *Notes) {
	if !offer.Allowed && !offer.Local.IsZero() {
		notes.add("%s was not given %s, which its source asks for.", g.Name, offer.Local)
	}
	if offer.NeedsKey && !g.HasKey() {
		notes.advise(remedy.Remedy{Action: remedy.SetKey, Gateway: g.Name}, "%s needs a key.", g.Name)
	}
	for _, header := range offer.NeedsHeaders {
		if offer.Secrets.Headers[header] == "" {
			notes.advise(remedy.Remedy{Action: remedy.SetSecretHeader, Gateway: g.Name, Subject: header}, "%s needs the secret header %s.", g.Name, header)
		}
	}
}

// discoverAll asks side by side and gives all one time limit, since old providers are often gone.
func (e *Editor) discoverAll(ctx context.Context, gateways []*settings.Gateway) Notes {
	ctx, cancel := context.WithTimeout(ctx, 2*briefDiscoveryLimit)
	defer cancel()
	notes := make([]Notes, len(gateways))
	var group errgroup.Group
	group.SetLimit(16)
	for i, g := range gateways {
		group.Go(func() error {
			if ctx.Err() == nil { // The running proxy asks the rest.
				notes[i] = e.discoverBriefly(ctx, g)
			}
			return nil
		})
	}
	_ = group.Wait() // Failures are in the notes.
	return slices.Concat(notes...)
}
