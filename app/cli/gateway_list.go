package cli

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"patchbay/app"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
)

const noGateways = "There is no gateway yet. Add one with `patchbay gateway add NAME`."

type listedGateway struct {
	Name          string            `json:"name"`
	Active        bool              `json:"active"`
	Preset        string            `json:"preset,omitzero"`
	URL           string            `json:"url"`
	Protocol      string            `json:"protocol"`
	Key           string            `json:"key_source"`
	Model         string            `json:"model,omitzero"`
	Models        int               `json:"models"`
	AuthHeader    string            `json:"auth_header,omitzero"`
	Proxy         string            `json:"proxy"`
	Headers       map[string]string `json:"headers,omitempty"`
	SecretHeaders []string          `json:"secret_headers,omitempty"`
	Body          map[string]string `json:"body,omitempty"`
	Flags         map[string]string `json:"flags,omitempty"`
	Learned       []profile.Lesson  `json:"learned,omitempty"`
	Error         string            `json:"discovery_error,omitzero"`
}

func gatewayListCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the gateways; * marks the active one", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, _ []string, state *app.State) error {
		gateways := each(state.Settings.Gateways, func(g *settings.Gateway) listedGateway {
			return listedGateway{
				Name: g.Name, Active: g == state.Settings.ActiveGateway(), Preset: g.Preset, URL: g.URL,
				Protocol: cmp.Or(g.Protocol, string(g.FindPreset().WireFor(g.Model))), Key: app.KeySource(g.Credential),
				Model: g.Model, Models: len(state.ModelsOf(g.Name)), AuthHeader: g.AuthHeader, Proxy: cmp.Or(g.Proxy, "system"),
				Headers: g.Headers, SecretHeaders: g.SecretHeaders, Body: g.Body, Flags: g.Flags,
				Learned: lessonsOf(state, g.Name), Error: state.Discoveries[g.Name].Error,
			}
		})
		err := printList(cmd, *asJSON, gateways, noGateways, []string{"  NAME", "URL", "PROTOCOL", "KEY", "MODELS", "MODEL"}, func(g listedGateway) []string {
			return []string{marker(g.Active) + g.Name, g.URL, g.Protocol, g.Key, strconv.Itoa(g.Models), g.Model}
		})
		if !*asJSON {
			remarkOnDiscovery(cmd, state)
		}
		return err
	})
	return cmd
}

func remarkOnDiscovery(cmd *cobra.Command, state *app.State) {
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

// concerns reports whether a lesson is about GATEWAY or GATEWAY/MODEL. An empty target matches all.
func concerns(lesson profile.Lesson, target string) bool {
	name, id, _ := strings.Cut(target, "/")
	return target == "" || strings.EqualFold(lesson.Gateway, name) && (id == "" || lesson.Model == "" || lesson.Model == id)
}

func lessonsOf(state *app.State, target string) []profile.Lesson {
	return slices.DeleteFunc(slices.Clone(state.Lessons), func(lesson profile.Lesson) bool { return !concerns(lesson, target) })
}

// optionalTarget returns the GATEWAY[/MODEL] that may start args, if the gateway exists.
func optionalTarget(state *app.State, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	name, _, _ := strings.Cut(args[0], "/")
	_, err := state.Settings.Gateway(name)
	return args[0], err
}

func gatewayLearnedCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "learned [GATEWAY[/MODEL]]", Short: "List the quirks learned from gateways' refusals",
		Args: takes(0, 1), ValidArgsFunction: e.completing(gatewaysAndModels),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, args []string, state *app.State) error {
		target, err := optionalTarget(state, args)
		if err != nil {
			return err
		}
		return printList(cmd, *asJSON, lessonsOf(state, target), "Nothing has been learned.", []string{"FOR", "FLAG", "VALUE", "EXPIRES", "BECAUSE"}, func(l profile.Lesson) []string {
			return []string{strings.TrimSuffix(l.Gateway+"/"+l.Model, "/"), l.Flag, l.Value, humanize.Time(l.Expires), shorten(l.Reason, 80)}
		})
	})
	return cmd
}

func gatewayForgetCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "forget GATEWAY[/MODEL] [FLAG]", Short: "Forget learned quirks", Args: takes(1, 2), ValidArgsFunction: e.completing(gatewaysAndModels),
		RunE: e.showing(func(cmd *cobra.Command, args []string, state *app.State) error {
			target, err := optionalTarget(state, args)
			if err != nil {
				return err
			}
			count, err := e.app.Forget(func(l profile.Lesson) bool { return concerns(l, target) && (len(args) == 1 || l.Flag == args[1]) })
			return done(cmd, nil, err, "Forgot %s.", counted(count, "learned quirk"))
		}),
	}
}
