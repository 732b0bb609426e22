package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"patchbay/app/codexsync"
	"patchbay/app/process"
)

func tokenCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Print the local token that clients show to the proxy", Args: takes(0, 0),
		Long: "Print the local token. Codex runs this with --start. The token lets a program use your gateways, but not read keys or change settings.",
	}
	start := cmd.Flags().Bool("start", false, "first start Patchbay if it is not running, and check that it is what listens")
	address := cmd.Flags().String("address", "", "with --start, fail unless Patchbay listens on this `host:port`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		token, err := e.home.Token()
		if err == nil && *start {
			e.app.Store.Codex().RememberCaller()
			err = e.ensureProxy(cmd.Context(), *address, token)
		}
		if err == nil {
			say(cmd, "%s", token)
		}
		return err
	}
	return cmd
}

// ensureProxy returns nil once our proxy listens where the caller will send the
// token: at expected or, if that is empty, anywhere.
func (e *env) ensureProxy(ctx context.Context, expected, token string) error {
	// A proxy that could not move to a new address stays at its old one, as does Codex.
	info, _ := process.Find(e.home)
	if address := cmp.Or(expected, info.Address); address != "" && process.Probe(ctx, address, token) == nil {
		return nil
	}
	if err := process.Start(ctx, e.app.Home); err != nil {
		return err
	}
	if expected == "" || process.Probe(ctx, expected, token) == nil {
		return nil
	}
	// The proxy mends the file too, but perhaps only after Codex has been run again.
	s, _ := e.home.Current()
	_, err := codexsync.Apply(e.home, codexsync.Change{Address: s.Listen})
	moved := fmt.Errorf("the proxy has moved from %s to %s; new threads follow it, and an open one does once Codex is restarted", expected, s.Listen)
	return errors.Join(moved, err)
}
