package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/app/store"
)

func gatewayCommand(e *env) *cobra.Command {
	cmd := parent("gateway", "Add, change and test the places that serve models",
		gatewayAddCommand(e), gatewayListCommand(e), gatewayEditCommand(e), gatewayRemoveCommand(e), gatewayMoveCommand(e),
		gatewayTestCommand(e), gatewayRefreshCommand(e), gatewayPresetsCommand(), gatewayLearnedCommand(e), gatewayForgetCommand(e))
	cmd.Aliases = []string{"gateways"}
	return cmd
}

func gatewayAddCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a gateway and find its models", Args: takes(1, 1), ValidArgsFunction: e.completing(presetIDs),
		Long: `Add a gateway, find its models and choose one. The first gateway becomes active.

A NAME that is a preset's id needs no other option. The key goes to the system's
keychain; on a terminal it is asked for.`,
		Example: `  patchbay gateway add openrouter
  patchbay gateway add ollama
  pass show work | patchbay gateway add work --url https://llm.example.com/v1 --key-stdin
  patchbay gateway add claude --preset anthropic --key-env ANTHROPIC_API_KEY
  patchbay gateway add vertex --project my-project`,
	}
	flags := addGatewayFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := e.draftGateway(args[0], flags)
		if err != nil {
			return err
		}
		offered, err := flags.offerKey(g)
		if err != nil {
			return err
		}
		secrets, err := flags.secrets()
		if err != nil {
			return err
		}
		secrets.Key = cmp.Or(secrets.Key, offered)
		notes, err := e.app.Editor.AddGateway(cmd.Context(), *g, secrets)
		if err != nil {
			return err
		}
		e.reportAdded(cmd, g, notes)
		return nil
	}
	return cmd
}

// draftGateway finds faults before the user is asked for a key.
func (e *env) draftGateway(name string, flags *gatewayFlags) (*settings.Gateway, error) {
	edit, err := flags.edit()
	if err != nil {
		return nil, err
	}
	g := &settings.Gateway{Name: name}
	edit(g)
	editor.InferPreset(g)
	if g.Preset == "" && g.URL == "" {
		return nil, errors.New("give --url or --preset; `patchbay gateway presets` lists the presets")
	}
	if err := flags.fillURL(g); err != nil {
		return nil, err
	}
	if !flags.noKey {
		editor.UsePresetCommand(g)
	}
	s, err := e.home.Load()
	if err != nil {
		return nil, err
	}
	if s.Find(name) != nil {
		return nil, fmt.Errorf("there is already a gateway named %s; change it with `patchbay gateway edit`, or choose another name", name)
	}
	return g, g.Validate()
}

func (e *env) reportAdded(cmd *cobra.Command, g *settings.Gateway, notes editor.Notes) {
	state := e.app.Store.State()
	models := state.ModelsOf(g.Name)
	say(cmd, "Added %s at %s, with %s.", g.Name, g.URL, counted(len(models), "model"))
	if preset := g.FindPreset(); preset != nil && preset.Note != "" {
		remark(cmd, preset.Note)
	}
	if wire := state.WireOfGateway(state.Settings.Find(g.Name)); len(wire.Others) > 0 {
		remark(cmd, "The protocol to start with is "+wire.String()+".")
	}
	remarkNotes(cmd, notes)
	switch active := state.Catalog.Active(); {
	case len(models) == 0:
		remark(cmd, "Run `patchbay gateway refresh` once it answers, or name a model with `patchbay use "+g.Slug("MODEL")+"`.")
	case active == nil || active.Gateway != g.Name:
		remark(cmd, "Switch to it with `patchbay use "+g.Name+"`.")
	default:
		reportActive(cmd, active)
		if codex, err := e.app.Codex(); err == nil {
			if status, _ := codex.Status(); !status.Configured {
				remark(cmd, "Next: `patchbay codex configure`.")
			}
		}
	}
}

func gatewayEditCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a gateway or its key", Args: takes(1, 1), ValidArgsFunction: e.completing(gatewayNames),
		Long: `Change what the options name, and nothing else. An empty value restores the default.

A key is sent only to the scheme, host and port that it was given for, so a URL
that moves elsewhere needs --key-stdin, --key-env, --key-command or --no-key too.`,
		Example: `  patchbay gateway edit work --key-stdin
  patchbay gateway edit work --header X-Team=blue --body 'provider={"sort":"price"}'
  patchbay gateway edit work --unset X-Team --name office`,
	}
	flags := addGatewayFlags(cmd)
	rename := cmd.Flags().String("name", "", "new `name`")
	removals := cmd.Flags().StringArray("unset", nil, "remove the header, secret header, body field or quirk of this `NAME`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !anyOption(cmd) {
			return errors.New("nothing to change; see `patchbay gateway edit --help`")
		}
		edit, err := flags.edit()
		if err = cmp.Or(err, e.checkEdit(args[0], *removals, edit, flags)); err != nil {
			return err
		}
		secrets, err := flags.secrets()
		if err != nil {
			return err
		}
		notes, err := e.app.Editor.EditGateway(cmd.Context(), args[0], secrets, func(g *settings.Gateway) {
			for _, name := range *removals {
				unset(g, name)
			}
			edit(g)
			_ = flags.fillURL(g) // checkEdit has found any fault.
			g.Name = cmp.Or(*rename, g.Name)
		})
		return done(cmd, notes, err, "Changed %s.", cmp.Or(*rename, args[0]))
	}
	return cmd
}

func anyOption(cmd *cobra.Command) bool {
	given := cmd.Flags().NFlag()
	if cmd.Flags().Changed("home") {
		given--
	}
	return given > 0
}

// checkEdit tries an edit on settings that are not saved, to find faults before the user is asked for a key.
func (e *env) checkEdit(gateway string, removals []string, edit func(*settings.Gateway), flags *gatewayFlags) error {
	s, err := e.home.Load()
	if err != nil {
		return err
	}
	g, err := s.Gateway(gateway)
	if err != nil {
		return err
	}
	for _, name := range removals {
		if !unset(g, name) {
			return fmt.Errorf("%s has no header, body field or quirk named %q", g.Name, name)
		}
	}
	edit(g)
	return flags.fillURL(g)
}

func gatewayRemoveCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Aliases: []string{"rm", "delete"}, Short: "Remove a gateway and its stored key",
		Args: takes(1, 1), ValidArgsFunction: e.completing(gatewayNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			notes, err := e.app.Editor.RemoveGateway(cmd.Context(), args[0])
			return done(cmd, notes, err, "Removed %s.", args[0])
		},
	}
}

func gatewayMoveCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "move NAME POSITION", Short: "Change a gateway's place in the menu and the picker; 1 is first",
		Args: takes(2, 2), ValidArgsFunction: e.completing(gatewayNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			position, _ := strconv.Atoi(args[1]) // 0 is refused like any other bad position
			return done(cmd, nil, e.app.Editor.MoveGateway(args[0], position-1), "Moved %s to position %d.", args[0], position)
		},
	}
}

func gatewayRefreshCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "refresh [NAME]", Short: "Ask one gateway, or all, for its models again",
		Args: takes(0, 1), ValidArgsFunction: e.completing(gatewayNames),
		RunE: e.showing(func(cmd *cobra.Command, names []string, state *store.State) error {
			if len(names) == 0 {
				names = gatewayNames(state, nil)
			}
			faults := make([]error, len(names))
			var all sync.WaitGroup
			for i, name := range names {
				all.Go(func() { faults[i] = e.app.Editor.Discover(cmd.Context(), name) })
			}
			all.Wait()
			state = e.app.Store.State()
			for i, name := range names {
				if g := state.Settings.Find(name); g != nil && faults[i] == nil {
					say(cmd, "%s has %s.", g.Name, counted(len(state.ModelsOf(g.Name)), "model"))
				}
			}
			return errors.Join(faults...)
		}),
	}
}
