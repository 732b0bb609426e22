package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/vault"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

const noGateways = "There is no gateway yet. Add one with `patchbay gateway add NAME`."

type listedGateway struct {
	Name          string            `json:"name"`
	Active        bool              `json:"active"`
	Preset        string            `json:"preset,omitzero"`
	URL           string            `json:"url"`
	Protocol      string            `json:"protocol"`
	Wire          string            `json:"wire,omitzero"` // that of the chosen model
	WireReason    string            `json:"wire_reason,omitzero"`
	Key           string            `json:"key_source"`
	Model         string            `json:"model,omitzero"`
	Models        int               `json:"models"`
	AuthHeader    string            `json:"auth_header,omitzero"`
	Proxy         string            `json:"proxy"`
	CACert        string            `json:"ca_cert,omitzero"`
	ClientCert    string            `json:"client_cert,omitzero"`
	Headers       map[string]string `json:"headers,omitempty"`
	SecretHeaders []string          `json:"secret_headers,omitempty"`
	Body          map[string]string `json:"body,omitempty"`
	Flags         map[string]string `json:"flags,omitempty"`
	Learned       []profile.Lesson  `json:"learned,omitempty"`
	Error         string            `json:"discovery_error,omitzero"`
}

func (g listedGateway) protocolInUse() string {
	if g.Wire == "" || g.Wire == g.Protocol {
		return g.Protocol
	}
	return g.Protocol + " (" + g.Wire + ")"
}

func gatewayListCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the gateways; * marks the active one", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, _ []string, state *store.State) error {
		gateways := each(state.Settings.Gateways, func(g *settings.Gateway) listedGateway {
			wire := state.WireOfGateway(g)
			return listedGateway{
				Wire: string(wire.Wire), WireReason: wire.Reason,
				Name: g.Name, Active: g == state.Settings.ActiveGateway(), Preset: g.Preset, URL: g.URL,
				Protocol: cmp.Or(g.Protocol, string(g.FindPreset().WireFor(g.Model))), Key: e.keySource(cmd.Context(), state, g),
				Model: g.Model, Models: len(state.ModelsOf(g.Name)), AuthHeader: g.AuthHeader, Proxy: cmp.Or(g.Proxy, "system"),
				CACert: g.CACert, ClientCert: g.ClientCert, Headers: g.Headers, SecretHeaders: g.SecretHeaders, Body: g.Body, Flags: g.Flags,
				Learned: lessonsOf(state, g.Name), Error: state.Discoveries[g.Name].Error,
			}
		})
		err := printList(cmd, *asJSON, gateways, noGateways, []string{"  NAME", "URL", "PROTOCOL", "KEY", "MODELS", "MODEL"}, func(g listedGateway) []string {
			return []string{marker(g.Active) + g.Name, g.URL, g.protocolInUse(), g.Key, strconv.Itoa(g.Models), g.Model}
		})
		if !*asJSON {
			remarkOnDiscovery(cmd, state)
		}
		return err
	})
	return cmd
}

// keySource asks the keychain, which may raise a prompt, only about a key that
// has not been seen to work.
func (e *env) keySource(ctx context.Context, state *store.State, g *settings.Gateway) string {
	if g.IsPlan() {
		return planKeySource
	}
	if last := state.Discoveries[g.Name]; g.KeyStored && (last.At.IsZero() || last.Fault == record.BadKey) {
		return e.app.Store.Vault.CheckedKeySource(ctx, g.Credential)
	}
	return vault.ForGateway(g).KeySource()
}

func remarkOnDiscovery(cmd *cobra.Command, state *store.State) {
	for _, name := range slices.Sorted(maps.Keys(state.Discoveries)) {
		if last := state.Discoveries[name]; last.Error != "" {
			remark(cmd, last.At.Local().Format("Jan 2 15:04")+": "+last.Error)
		}
	}
}

func gatewayPresetsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "presets", Short: "List the gateways that Patchbay knows", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return printList(cmd, *asJSON, profile.Presets(), "", []string{"PRESET", "NAME", "URL", "KEYS"}, func(p *profile.Preset) []string {
			return []string{p.ID, p.Name, cmp.Or(p.URL, p.ExampleURL), cmp.Or(p.KeyPage, "none needed")}
		})
	}
	return cmd
}
