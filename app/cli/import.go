package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/transfer"
)

func importCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [FILE]", Short: "Add the gateways that you have in Codex or cc-switch, or those in a file", Args: takes(0, 1),
		Long: `Add gateways from elsewhere, and change nothing there. A second run adds nothing.

With no FILE, these are your own providers in Codex's config.toml and in cc-switch.
FILE is what ` + "`patchbay export`" + ` wrote, a config.toml or cc-switch's store. With - it is
read from standard input, and on a terminal a ccswitch:// link is asked for.

A file's gateways get a variable or a command of this computer only if you say yes
on a terminal, which also asks for their keys.`,
		Example: "  patchbay import --dry-run\n  patchbay import team.toml\n  patchbay import -",
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would be added, and add nothing")
	keyStdin := cmd.Flags().Bool("key-stdin", false, "read the missing keys and secret headers from standard input, one to a line")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		offers, readErr := e.findOffers(cmd, args)
		if len(offers) == 0 && readErr != nil {
			return readErr
		}
		if err := printOffers(cmd, offers); err != nil {
			return err
		}
		if len(args) > 0 && !slices.ContainsFunc(offers, func(o transfer.Offer) bool { return o.Unusable == "" }) {
			return errors.New("nothing was imported, as none of these gateways can be used")
		}
		if !slices.ContainsFunc(offers, func(o transfer.Offer) bool { return o.IsNew() }) {
			say(cmd, "There is nothing new to import.")
			return readErr
		}
		if *dryRun {
			return readErr
		}
		if err := completeOffers(cmd, offers, len(args) > 0, *keyStdin); err != nil {
			return err
		}
		return errors.Join(readErr, e.importOffers(cmd, offers))
	}
	return cmd
}

func (e *env) findOffers(cmd *cobra.Command, args []string) (offers []transfer.Offer, err error) {
	switch {
	case len(args) == 0:
		return e.app.Editor.OwnOffers(cmd.Context())
	case args[0] == "-":
		offers, err = readPasted(cmd)
	case transfer.IsLink(args[0]):
		remark(cmd, "A link holds its key, and your shell's history now has it. `patchbay import -` asks for the link instead.")
		offers, err = transfer.Read(args[0], "")
	default:
		offers, err = transfer.ReadFile(args[0])
	}
	if err == nil && len(offers) == 0 {
		err = errors.New("it holds no gateway, and no provider of Codex")
	}
	if err != nil {
		return nil, err
	}
	return e.app.Editor.PlanImport(cmd.Context(), offers)
}

func readPasted(cmd *cobra.Command) (offers []transfer.Offer, err error) {
	var text string
	if fd, interactive := terminal(cmd); interactive {
		text, err = prompt(cmd, fd, "Paste the ccswitch:// link (not shown)")
	} else {
		text, err = readInput(cmd)
	}
	if err != nil {
		return nil, err
	}
	return transfer.Read(text, "standard input")
}

func printOffers(cmd *cobra.Command, offers []transfer.Offer) error {
	if len(offers) == 0 {
		return nil
	}
	rows := [][]string{{"NAME", "FROM", "REQUESTS GO TO", "MODEL", "KEY"}}
	for _, o := range offers {
		// An unusable address is not shown, as it may hold a key.
		if o.Unusable != "" {
			rows = append(rows, []string{o.Gateway.Name, o.Source, "-", "-", "skipped: " + o.Unusable})
		} else {
			rows = append(rows, []string{o.Gateway.Name, o.Source, o.Gateway.URL, cmp.Or(o.Gateway.Model, "-"), describeKey(o)})
		}
	}
	return printTable(cmd, rows)
}

// planKeySource stands where other gateways say where their key is.
const planKeySource = "Codex's login"

func describeKey(o transfer.Offer) string {
	switch {
	case o.Present != "":
		return "skipped: it is here as " + o.Present
	case o.Gateway.IsPlan():
		return planKeySource
	case !o.Local.IsZero() && o.Allowed:
		return o.Local.String()
	case !o.Local.IsZero():
		return o.Local.String() + ", only if you agree"
	case o.Secrets.Key != "":
		return "goes to the keychain"
	case o.NeedsKey:
		return "needed"
	}
	return "none"
}

func (e *env) importOffers(cmd *cobra.Command, offers []transfer.Offer) error {
	added, notes, err := e.app.Editor.Import(cmd.Context(), offers)
	if len(added) > 0 {
		say(cmd, "Added %s.", strings.Join(added, ", "))
	}
	remarkNotes(cmd, notes)
	if active := e.app.Store.State().Catalog.Active(); active != nil && slices.Contains(added, active.Gateway) {
		reportActive(cmd, active)
		remark(cmd, "Next: `patchbay codex configure`, then `patchbay codex threads --bring` for your old threads.")
	}
	return err
}

func exportCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "export", Short: "Print the gateways and model edits for a teammate, without keys", Args: takes(0, 0),
		Example: "  patchbay export > team.toml",
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := e.home.Load()
			if err != nil {
				return err
			}
			if len(s.Gateways) == 0 {
				return errors.New("there is no gateway to export")
			}
			text, leftOut, err := transfer.Export(s)
			if err != nil {
				return err
			}
			for _, place := range leftOut {
				remark(cmd, fmt.Sprintf("Left out %s, which holds a personal path or a key.", place))
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
