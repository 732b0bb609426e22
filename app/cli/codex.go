package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"patchbay/app/autostart"
	"patchbay/app/codexconfig"
	"patchbay/app/process"
)

func codexCommand(e *env) *cobra.Command {
	return parent("codex", "Point Codex at Patchbay, or back",
		codexConfigureCommand(e), codexRestoreCommand(e), codexStatusCommand(e), codexPrintCommand(e), codexRunCommand(e), codexThreadsCommand(e))
}

// withCodex gives a command Codex's configuration.
func (e *env) withCodex(run func(*cobra.Command, []string, codexconfig.Config) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		codex, err := e.app.Codex()
		if err != nil {
			return err
		}
		return run(cmd, args, codex)
	}
}

func codexConfigureCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "configure", Short: "Make Patchbay the provider in Codex's config.toml", Args: takes(0, 0),
		Long: "Make Patchbay the provider of Codex's new threads. Only Patchbay's own keys change, and `patchbay codex restore` undoes it.",
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "print the changes as a diff, and make none")
	cmd.RunE = e.withCodex(func(cmd *cobra.Command, _ []string, codex codexconfig.Config) error {
		if *dryRun {
			return printDiff(cmd, codex)
		}
		result, err := codex.Configure()
		switch {
		case err != nil:
			return err
		case result.Changed:
			say(cmd, "Codex now uses Patchbay (%s). `patchbay codex restore` undoes this.", codex.Path())
		default:
			say(cmd, "Codex already uses Patchbay (%s).", codex.Path())
		}
		if result.Backup != "" {
			say(cmd, "The earlier file is saved as %s", result.Backup)
		}
		for _, note := range result.Notes {
			say(cmd, "%s", note)
		}
		return nil
	})
	return cmd
}

func printDiff(cmd *cobra.Command, codex codexconfig.Config) error {
	diff, err := codex.Diff()
	if err != nil {
		return err
	}
	if diff == "" {
		remark(cmd, "Nothing would change.")
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), diff)
	return err
}

func codexRestoreCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore", Short: "Give Codex back its earlier model and provider", Args: takes(0, 0),
		Long: "Undo `codex configure`, keeping every other edit. Patchbay's provider table stays, so that threads made with it still open.",
	}
	purge := cmd.Flags().Bool("purge", false, "remove the provider table too; Patchbay's threads then open only with codex fork")
	cmd.RunE = e.withCodex(func(cmd *cobra.Command, _ []string, codex codexconfig.Config) error {
		changed, notes, err := e.app.Editor.RestoreCodex(*purge)
		if err != nil {
			return err
		}
		status, err := codex.Status()
		switch {
		case err != nil:
			return err
		case !changed:
			say(cmd, "Nothing to undo: Codex uses %s (%s).", status.Provider, status.Path)
		case status.HasProvider:
			say(cmd, "Codex uses %s again. Threads made with Patchbay still open; --purge removes that provider too.", status.Provider)
		default:
			say(cmd, "Codex uses %s, and Patchbay is gone from its configuration. `codex fork THREAD-ID` carries on a thread made with Patchbay.", status.Provider)
		}
		remarkNotes(cmd, notes)
		return nil
	})
	return cmd
}

func codexStatusCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show which provider Codex uses", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.withCodex(func(cmd *cobra.Command, _ []string, codex codexconfig.Config) error {
		status, err := codex.Status()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, status)
		}
		rows := [][]string{{"Codex", codexText(status)}, {"File", status.Path}, {"Provider", status.Provider}}
		if status.Configured {
			rows = append(rows, []string{"Previous", status.Previous})
			for _, hazard := range codex.Hazards() {
				rows = append(rows, []string{"Warning", hazard.Summary})
			}
		}
		return printTable(cmd, rows)
	})
	return cmd
}

func extrasFlags(cmd *cobra.Command) *codexconfig.Extras {
	var extras codexconfig.Extras
	cmd.Flags().BoolVar(&extras.Tavily, "tavily", false, "let Codex search with Tavily's MCP server, using the key in TAVILY_API_KEY")
	return &extras
}

func codexPrintCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "print", Short: "Print the settings, for a config.toml that you keep by hand", Args: takes(0, 0)}
	asCommand := cmd.Flags().Bool("command", false, "print a shell command that starts Codex with them")
	extras := extrasFlags(cmd)
	cmd.RunE = e.withCodex(func(cmd *cobra.Command, _ []string, codex codexconfig.Config) error {
		if err := codexconfig.CheckBinary(codex.Binary); err != nil {
			return err
		}
		text := codex.Snippet(*extras)
		if *asCommand {
			text = codex.ShellCommand(*extras)
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	})
	return cmd
}

func uninstallCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "uninstall", Short: "Prepare for deleting the program", Args: takes(0, 0),
		Long: "Remove this program from Codex's configuration and from the login items, and stop it. Settings and keys stay. The uninstallers run this.",
		RunE: e.withCodex(func(cmd *cobra.Command, _ []string, codex codexconfig.Config) error {
			// Codex first, or it might start Patchbay again.
			undoErr := errors.Join(codex.Uninstall(), autostart.Uninstall(codex.Binary))
			_, quitErr := process.Quit(cmd.Context(), e.app.Home)
			return done(cmd, nil, errors.Join(undoErr, quitErr), "Nothing depends on this program any more. Settings stay in %s", e.home)
		}),
	}
}
