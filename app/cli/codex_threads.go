package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"patchbay/app/codexserver"
	"patchbay/app/editor"
)

func codexThreadsCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "threads", Short: "List threads on other providers, or bring them to Patchbay", Args: takes(0, 0),
		Long: "Codex binds each thread to the provider that it began on. --bring has Codex fork each one onto Patchbay, once. The originals stay as they are; do not delete them, since a fork reads its history from there.",
	}
	bring, asJSON := cmd.Flags().Bool("bring", false, "fork each thread that has no copy on Patchbay yet"), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*bring {
			return e.listThreads(cmd, *asJSON)
		}
		done, err := e.app.Editor.BringThreads(cmd.Context(), showBringing(cmd))
		remark(cmd, done.Failures...)
		switch {
		case err != nil && done.Brought == 0:
			return err
		case *asJSON && err == nil:
			err = e.listThreads(cmd, true)
		case done.Total == 0:
			say(cmd, "No thread is left to bring.")
		default:
			say(cmd, "Brought %d of %s to Patchbay. `codex resume --all` lists them.", done.Brought, counted(done.Total, "thread"))
		}
		if err == nil && len(done.Failures) > 0 {
			return exitCode(1)
		}
		return err
	}
	return cmd
}

func (e *env) listThreads(cmd *cobra.Command, asJSON bool) error {
	threads, err := e.app.Editor.OtherThreads(cmd.Context())
	if err != nil {
		return err
	}
	heading := []string{"ID", "UPDATED", "PROVIDER", "COPY ON PATCHBAY", "TITLE"}
	err = printList(cmd, asJSON, threads, "Codex has no threads on other providers.", heading, func(t codexserver.Thread) []string {
		return []string{t.ID, t.Updated.Format(time.DateOnly), t.Provider, cmp.Or(t.Copy, "-"), shorten(t.Title, 60)}
	})
	if !asJSON && slices.ContainsFunc(threads, func(t codexserver.Thread) bool { return t.Copy == "" }) {
		remark(cmd, "`patchbay codex threads --bring` copies them to Patchbay.")
	}
	return err
}

// showBringing rewrites one line on a terminal, and elsewhere prints a line now and then.
func showBringing(cmd *cobra.Command) func(editor.Bringing) {
	out := cmd.ErrOrStderr()
	file, isFile := out.(*os.File)
	live := isFile && term.IsTerminal(int(file.Fd()))
	return func(b editor.Bringing) {
		switch line := fmt.Sprintf("Bringing threads: %d of %d", b.Done(), b.Total); {
		case live && b.Done() < b.Total:
			fmt.Fprint(out, line+"\r")
		case b.Done() == b.Total, b.Done()%25 == 0:
			fmt.Fprintln(out, line)
		}
	}
}
