package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"patchbay/app/codexconfig"
	"patchbay/app/process"
)

func codexRunCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [flags] -- [CODEX-ARGUMENTS]", Short: "Run Codex through Patchbay once, leaving config.toml alone",
		Example: "  patchbay codex run\n  patchbay codex run -- exec \"Fix the failing test\"",
	}
	cmd.Flags().SetInterspersed(false)
	extras := extrasFlags(cmd)
	cmd.RunE = e.withCodex(func(cmd *cobra.Command, args []string, codex codexconfig.Config) error {
		child := codexconfig.Command(context.WithoutCancel(cmd.Context()), codex.RunArgs(*extras, args)...)
		if child.Err != nil {
			return fmt.Errorf("cannot run Codex; install it with `npm install -g @openai/codex`: %w", child.Err)
		}
		// Codex would carry on without a token, and send the prompt to whatever holds the port.
		if err := process.Start(cmd.Context(), e.app.Home); err != nil {
			return err
		}
		child.Env = append(os.Environ(), "NO_PROXY="+codex.NoProxy())
		child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
		// The cache is shared with runs on the usual provider.
		if err := codex.ClearModelCache(); err != nil {
			return err
		}
		defer codex.ClearModelCache() //nolint:errcheck // The cache expires within minutes anyway.
		return runInOurPlace(child)
	})
	return cmd
}

// runInOurPlace lets a child have the terminal, the signals and the exit status.
func runInOurPlace(child *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			if received != os.Interrupt { // The terminal sends Ctrl-C to the child too.
				_ = child.Process.Signal(received)
			}
		case err := <-exited:
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
				return exitCode(exit.ExitCode())
			}
			return err
		}
	}
}
