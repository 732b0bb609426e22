package cli

import (
	"github.com/spf13/cobra"

	"patchbay/app/instance"
	"patchbay/app/shim"
)

func tokenCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Print the local token that clients show to the proxy", Args: takes(0, 0),
		Long: "Print the local token. Codex runs this with --start. The token lets a program use your gateways, but not read keys or change settings.",
	}
	start := cmd.Flags().Bool("start", false, "first start Patchbay if it is not running, and check that it is what listens")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		token, err := e.home.Token()
		if err != nil {
			return err
		}
		if *start {
			// A proxy that could not move to a new address stays at its old one, as does Codex.
			info, _ := instance.Find(e.home)
			if info.Address == "" || shim.Probe(cmd.Context(), info.Address, token) != nil {
				if err := e.app.StartProxy(cmd.Context()); err != nil {
					return err
				}
			}
		}
		say(cmd, "%s", token)
		return nil
	}
	return cmd
}
