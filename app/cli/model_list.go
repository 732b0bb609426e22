package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"patchbay/app/store"
	"patchbay/proxy/catalog"
)

type listedModel struct {
	Slug          string         `json:"slug"`
	Gateway       string         `json:"gateway"`
	ID            string         `json:"id"`
	DisplayName   string         `json:"display_name"`
	Active        bool           `json:"active"`
	Visibility    string         `json:"visibility"`
	ContextWindow int            `json:"context_window"`
	WindowKnown   bool           `json:"context_window_known"`
	Modalities    []string       `json:"input_modalities"`
	Prices        catalog.Prices `json:"prices"`
	PriceDate     string         `json:"price_date,omitzero"`
	Wire          string         `json:"wire"`
	WireReason    string         `json:"wire_reason"`
	Fallback      []string       `json:"fallback,omitempty"`
	Listed        bool           `json:"listed"`
	Edited        bool           `json:"edited"`
	Warning       string         `json:"warning,omitzero"`
}

func (m listedModel) row() []string {
	price := "unknown"
	if m.Prices.Input != nil && m.Prices.Output != nil {
		price = humanize.Ftoa(*m.Prices.Input) + " / " + humanize.Ftoa(*m.Prices.Output)
	}
	if m.PriceDate != "" {
		price += " on " + m.PriceDate
	}
	var notes []string
	for note, applies := range map[string]bool{
		"hidden": m.Visibility != "list", "by hand": !m.Listed, "edited": m.Edited,
		"window not detected": !m.WindowKnown, m.Warning: m.WindowKnown && m.Warning != "",
	} {
		if applies {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return []string{marker(m.Active) + m.Slug, humanize.Comma(int64(m.ContextWindow)), strings.Join(m.Modalities, ","), price, strings.Join(notes, ", ")}
}

func modelListCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list [TEXT]", Aliases: []string{"ls"}, Short: "List the models in Codex's picker; * marks the active one",
		Long: "List the models in Codex's picker. With TEXT, list every model whose name holds it, hidden ones too.",
		Args: takes(0, 1), ValidArgsFunction: e.completing(gatewayNames),
	}
	asJSON, all := jsonFlag(cmd), cmd.Flags().BoolP("all", "a", false, "list hidden models too")
	cmd.RunE = e.showing(func(cmd *cobra.Command, args []string, state *store.State) error {
		wanted := strings.ToLower(strings.Join(args, ""))
		var models []listedModel
		for _, m := range state.Catalog.Models() {
			if (m.Visible() || *all || wanted != "") && strings.Contains(strings.ToLower(m.Slug), wanted) {
				window, known := m.Window()
				wire := state.WireOf(m)
				models = append(models, listedModel{
					m.Slug, m.Gateway, m.ID, m.DisplayName, m == state.Catalog.Active(), m.Visibility, window, known,
					m.InputModalities, m.Prices, m.PriceDate, string(wire.Wire), wire.Reason, m.Fallback, m.Listed, m.Edited, m.Warning,
				})
			}
		}
		none := "No model found. `patchbay gateway refresh` asks the gateways again."
		if len(state.Settings.Gateways) == 0 {
			none = noGateways
		}
		err := printList(cmd, *asJSON, models, none, []string{"  MODEL", "WINDOW", "INPUT", "$/M IN / OUT", "NOTES"}, listedModel.row)
		if !*asJSON && wanted == "" {
			if hidden := len(state.Catalog.Models()) - len(models); hidden > 0 {
				remark(cmd, strconv.Itoa(hidden)+" hidden. See them with --all, and show one with `patchbay model add SLUG`.")
			}
			remarkOnDiscovery(cmd, state)
		}
		return err
	})
	return cmd
}

type listedValue struct {
	Field  string `json:"field"`
	Value  string `json:"value"`
	Origin string `json:"origin"`
	Date   string `json:"date,omitzero"`
}

func modelShowCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show [SLUG]", Short: "Show a model's fields and where each value comes from", Args: takes(0, 1), ValidArgsFunction: e.completing(modelSlugs),
	}
	asJSON, all := jsonFlag(cmd), cmd.Flags().BoolP("all", "a", false, "also show advanced fields and quirks that have their default")
	cmd.RunE = e.showing(func(cmd *cobra.Command, args []string, state *store.State) error {
		m, err := state.Model(cmp.Or(strings.Join(args, ""), catalog.ActiveSlug))
		if err != nil {
			return err
		}
		var values []listedValue
		for _, v := range m.Values() {
			if *all || *asJSON || v.Origin != catalog.FromDefault || !v.Field.Advanced && !v.Field.Quirk {
				values = append(values, listedValue{v.Field.Name, v.Text, string(v.Origin), v.Date})
			}
		}
		for _, lesson := range lessonsOf(state, m.Slug) {
			values = append(values, listedValue{lesson.Flag, lesson.Value, "learned", ""})
		}
		if !*asJSON {
			defer say(cmd, "Its protocol is %s.", state.WireOf(m))
		}
		if m.Warning != "" {
			defer remark(cmd, m.Warning)
		}
		return printList(cmd, *asJSON, values, "", []string{m.Slug, "VALUE", "FROM"}, func(v listedValue) []string {
			return []string{v.Field, shorten(cmp.Or(v.Value, "-"), 50), strings.TrimSpace(v.Origin + " " + v.Date)}
		})
	})
	return cmd
}

func modelFieldsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "fields", Short: "List the fields and quirks that 'model set' takes", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return printList(cmd, *asJSON, catalog.Fields(), "", []string{"FIELD", "KIND", "MEANING"}, func(f catalog.Field) []string {
			if len(f.Choices) > 0 {
				f.Help += " (" + strings.Join(f.Choices, ", ") + ")"
			}
			return []string{f.Name, string(f.Kind), f.Help}
		})
	}
	return cmd
}
