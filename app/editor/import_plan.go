package editor

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/transfer"
	"patchbay/app/vault"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
)

// PlanImport says what Import would do with each offer, and changes nothing. It
// marks those that are unusable or present already, and gives the rest free names.
func (e *Editor) PlanImport(ctx context.Context, offers []transfer.Offer) ([]transfer.Offer, error) {
	s, err := e.home.Load()
	if err != nil {
		return nil, err
	}
	existing, taken := slices.Clone(s.Gateways), &store.State{Settings: s}
	names := map[string]string{} // what each name in the source stands for here
	offers = slices.Clone(offers)
	for i := range offers {
		o := &offers[i]
		if o.Unusable = cmp.Or(o.Unusable, checkOffer(o, s.Listen)); o.Unusable != "" {
			continue
		}
		wanted := o.Gateway.Name
		if o.Present = cmp.Or(offeredBefore(offers[:i], o), e.savedAs(ctx, existing, o)); o.Present == "" {
			o.Gateway.Name = taken.FreeName(wanted)
			s.Gateways = append(s.Gateways, &o.Gateway)
		}
		names[strings.ToLower(wanted)] = cmp.Or(o.Present, o.Gateway.Name)
	}
	for _, o := range offers {
		renameSlugs(o.Gateway.Models, names)
	}
	// The first gateway to be added becomes active, so the one in use goes first.
	if i := slices.IndexFunc(offers, func(o transfer.Offer) bool { return o.Current && o.IsNew() }); i > 0 {
		offers = slices.Concat(offers[i:i+1], offers[:i], offers[i+1:])
	}
	return offers, nil
}

// checkOffer brings a gateway into its canonical spelling, or says why it cannot be used.
func checkOffer(o *transfer.Offer, ownAddress string) (reason string) {
	InferPreset(&o.Gateway)
	if err := o.Gateway.Validate(); err != nil {
		return err.Error()
	}
	if o.Gateway.IsPlan() && gateway.OnLoopback(o.Gateway.URL) {
		return "it would send the ChatGPT login to a program on this computer"
	}
	// A vendor's own command needs a yes too, since a file can name anybody's resource at that vendor.
	if o.NeedsKey && o.Local.IsZero() && hasVendorsOwnURL(&o.Gateway) {
		o.Local.KeyCommand, o.Allowed = o.Gateway.FindPreset().KeyCommand, false
	}
	// The key variable is checked on a copy, as it is not bound yet.
	bound := o.Gateway
	bound.KeyEnv = o.Local.KeyVariable
	if _, err := validateWithSecrets(&bound, o.Secrets); err != nil {
		return err.Error()
	}
	if gateway.Origin(strings.Replace(o.Gateway.URL, "//localhost:", "//127.0.0.1:", 1)) == "http://"+ownAddress {
		return "it is Patchbay's own address"
	}
	return ""
}

// offeredBefore finds an offer in an earlier source, as cc-switch writes its provider into Codex's file.
func offeredBefore(earlier []transfer.Offer, o *transfer.Offer) (name string) {
	for _, other := range earlier {
		sameKey := o.Secrets.Key == other.Secrets.Key && o.Local.KeyVariable == other.Local.KeyVariable
		keyElsewhere := o.Secrets.Key == "" && (o.Local.IsZero() || o.Current && other.Current)
		if other.Unusable == "" && other.Source != o.Source && other.Gateway.URL == o.Gateway.URL && (sameKey || keyElsewhere) {
			return cmp.Or(other.Present, other.Gateway.Name)
		}
	}
	return ""
}

// savedAs finds the gateway that an earlier import made of an offer, even if it
// was renamed since. A second account at the same address is a gateway of its own.
func (e *Editor) savedAs(ctx context.Context, existing []*settings.Gateway, o *transfer.Offer) (name string) {
	existing = slices.DeleteFunc(slices.Clone(existing), func(g *settings.Gateway) bool { return g.URL != o.Gateway.URL })
	numbered := regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(o.Gateway.Name) + `-\d+$`)
	for _, matches := range []func(*settings.Gateway) bool{
		func(g *settings.Gateway) bool { return strings.EqualFold(g.Name, o.Gateway.Name) },
		func(g *settings.Gateway) bool { return numbered.MatchString(g.Name) },
		func(g *settings.Gateway) bool {
			return maps.Equal(g.Headers, o.Gateway.Headers) && e.hasKeyOf(ctx, g, o)
		},
	} {
		if i := slices.IndexFunc(existing, matches); i >= 0 {
			return existing[i].Name
		}
	}
	return ""
}

func (e *Editor) hasKeyOf(ctx context.Context, g *settings.Gateway, o *transfer.Offer) bool {
	switch {
	case o.Secrets.Key != "" && g.KeyStored:
		stored, _ := e.vault.Stored(ctx, vault.ForGateway(g)) // A key that cannot be read matches none.
		return stored.Key == strings.TrimSpace(o.Secrets.Key)
	case o.Allowed && o.Local.KeyVariable != "":
		return g.KeyEnv == o.Local.KeyVariable
	case o.Allowed && o.Local.KeyCommand != "":
		return g.KeyCommand == o.Local.KeyCommand
	}
	return o.Secrets.Key == ""
}

// renameSlugs makes fallbacks and reviewers follow their gateways' new names. One
// that names no gateway of the source is dropped, as it could mean one of the user's own.
func renameSlugs(models map[string]settings.Values, names map[string]string) {
	for _, edits := range models {
		for _, field := range catalog.SlugFields() {
			var slugs []string
			for slug := range strings.SplitSeq(edits[field], ",") {
				if name, id, _ := strings.Cut(slug, "/"); names[strings.ToLower(name)] != "" {
					slugs = append(slugs, names[strings.ToLower(name)]+"/"+id)
				}
			}
			edits[field] = strings.Join(slugs, ",")
			if len(slugs) == 0 {
				delete(edits, field)
			}
		}
	}
}
