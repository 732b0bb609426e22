// Package cli is Patchbay's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"patchbay/app"
	"patchbay/app/product"
	"patchbay/app/service"
	"patchbay/app/settings"
	"patchbay/proxy/gateway"
)

// Desktop holds the graphical parts, which a build without cgo lacks. Both run
// on the main goroutine and return when ctx ends.
type Desktop struct {
	// Tray opens no window by itself if background is set.
	Tray   func(ctx context.Context, a *app.App, running *service.Service, background bool) error
	Window func(ctx context.Context, a *app.App) error
}

// env is what every command works with. Home and app are set before one runs.
type env struct {
	desktop  Desktop
	homeFlag string
	home     settings.Home
	app      *app.App
}

// exitCode ends the program with that status and no message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Run carries out a command line and returns the exit status.
func Run(args []string, desktop Desktop) int {
	gateway.UserAgent = product.Name + "/" + product.Version
	cobra.MousetrapHelpText = "" // A double-click on Windows starts the app.
	ctx, stop := untilInterrupt(context.Background())
	defer stop()
	context.AfterFunc(ctx, stop) // A second interrupt is not caught.
	root := rootCommand(&env{desktop: desktop})
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return 130
	}
	for line := range strings.Lines(errorText(err)) {
		fmt.Fprintln(os.Stderr, "patchbay:", plain(line))
	}
	return 1
}

func untilInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

func rootCommand(e *env) *cobra.Command {
	var background bool
	root := &cobra.Command{
		Use: "patchbay",
		Long: `Patchbay lets Codex work with any model gateway.

With no command it starts the proxy, with a tray icon if there is a desktop.`,
		Example: `  patchbay gateway add openrouter   # asks for the key
  patchbay codex configure
  codex`,
		Version:           product.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return e.open() },
		RunE:              func(cmd *cobra.Command, _ []string) error { return e.launch(cmd, background) },
	}
	root.SetVersionTemplate(product.Name + " {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.PersistentFlags().StringVar(&e.homeFlag, "home", "", "settings and data `folder` (default $"+settings.HomeVariable+", or the user's own)")
	root.Flags().BoolVar(&background, "background", false, "open no window, and do nothing if Patchbay runs already")
	addGroup(root, "Set up:", gatewayCommand(e), useCommand(e), modelCommand(e), projectCommand(e), setCommand(e), codexCommand(e), importCommand(e), exportCommand(e))
	addGroup(root, "Run:", serveCommand(e), windowCommand(e), quitCommand(e))
	addGroup(root, "Inspect:", statusCommand(e), doctorCommand(e), activityCommand(e), usageCommand(e), diagnosticsCommand(e), versionCommand())
	root.AddCommand(tokenCommand(e), uninstallCommand(e))
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func (e *env) open() (err error) {
	if e.homeFlag != "" {
		e.homeFlag, err = filepath.Abs(e.homeFlag)
		// Through the variable, the window and other children get it too.
		if err = cmp.Or(err, os.Setenv(settings.HomeVariable, e.homeFlag)); err != nil {
			return err
		}
	}
	e.home, err = settings.FindHome()
	e.app = app.New(e.home)
	return err
}

// parent makes a command that only holds others, and that refuses a misspelt one.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, SuggestionsMinimumDistance: 2, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		if meant := cmd.SuggestionsFor(args[0]); len(meant) > 0 {
			return fmt.Errorf("unknown command %q; did you mean `%s %s`?", args[0], cmd.CommandPath(), meant[0])
		}
		return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
	}}
	cmd.AddCommand(commands...)
	return cmd
}

// takes checks the number of arguments without repeating any: a stray one may be a key.
func takes(fewest, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < fewest:
			return fmt.Errorf("too few arguments; use `%s`", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("too many arguments; use `%s`", cmd.UseLine())
		}
		return nil
	}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if name, _ := strings.CutPrefix(err.Error(), "unknown flag: --"); name == "key" || name == "api-key" || strings.Contains(err.Error(), `for "--key-stdin"`) {
		return errors.New("a key is never an argument, where other programs and your history would see it; use --key-stdin or --key-env VARIABLE")
	}
	if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
		return fmt.Errorf("%w; to give a value that starts with a dash, put -- before it", err)
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}
