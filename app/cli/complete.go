package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
)

// offer lists the values of one argument, given the ones before it.
type offer func(state *store.State, earlier []string) []string

// completing completes each argument from the offer at its position.
func (e *env) completing(offers ...offer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(offers) || e.open() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return offers[len(args)](e.app.Store.State(), args), cobra.ShellCompDirectiveNoFileComp
	}
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func gatewayNames(state *store.State, _ []string) []string {
	return each(state.Settings.Gateways, func(g *settings.Gateway) string { return g.Name })
}

func modelSlugs(state *store.State, _ []string) []string {
	return each(state.Catalog.Models(), func(m *catalog.Model) string { return m.Slug })
}

func gatewaysAndModels(state *store.State, _ []string) []string {
	return append(gatewayNames(state, nil), modelSlugs(state, nil)...)
}

func presetIDs(*store.State, []string) []string {
	return each(profile.Presets(), func(p *profile.Preset) string { return p.ID + "\t" + p.Name })
}

func fieldNames(*store.State, []string) []string {
	return each(catalog.Fields(), func(f catalog.Field) string { return f.Name + "\t" + f.Help })
}

func fieldValues(state *store.State, earlier []string) []string {
	switch field, _ := catalog.FindField(earlier[1]); {
	case field.Kind == catalog.Bool:
		return []string{"true", "false"}
	case slices.Contains(catalog.SlugFields(), field.Name):
		return modelSlugs(state, nil)
	default:
		return field.Choices
	}
}

func keyNames(*store.State, []string) []string {
	return append(each(settings.Keys(), func(k settings.Key) string { return k.Name + "\t" + k.Help }), searchKey, loginKey)
}

func keyValues(state *store.State, earlier []string) []string {
	switch key, _ := settings.FindKey(earlier[0]); key.Kind {
	case settings.Bool, settings.Period:
		return []string{"on", "off"}
	case settings.Slug:
		return modelSlugs(state, nil)
	default:
		return key.Choices
	}
}
