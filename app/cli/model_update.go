package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

func modelUpdateCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "update", Short: "Fetch newer public data on models' windows and prices", Args: takes(0, 0),
		Long: `Fetch Catwalk's public data on models, check it, and use it in place of the bundled data.
Nothing about you or your gateways is sent. 'patchbay set model_data.update daily' repeats this each day.`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		update, err := e.app.Editor.UpdateModelData(cmd.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, update)
		}
		say(cmd, "Fetched data on %s.", counted(update.Described, "model"))
		if len(update.Changed) > 0 {
			say(cmd, "It changed %s: %s.", counted(len(update.Changed), "model"), shorten(strings.Join(update.Changed, ", "), 400))
		}
		return nil
	}
	return cmd
}
