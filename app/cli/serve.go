package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"patchbay/app/autostart"
	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/product"
	"patchbay/app/service"
)

// reportPace bounds what watching for problems costs under load.
const reportPace = 250 * time.Millisecond

// launch is the program with no command.
func (e *env) launch(cmd *cobra.Command, background bool) error {
	withTray := e.desktop.Tray != nil && process.CanShowTray()
	err := e.runProxy(cmd, withTray, func(ctx context.Context, running *service.Service) error {
		if err := autostart.Mend(process.Executable(), string(e.home)); err != nil {
			remark(cmd, "The login item could not be updated: "+err.Error())
		}
		if !withTray {
			return reportProblems(ctx, cmd, running)
		}
		remarkOnProblems(cmd, nil, running.Status().Problems)
		return e.desktop.Tray(ctx, e.app, running, background)
	})
	switch {
	case !errors.Is(err, process.ErrRunning):
		return err
	case background:
		return nil
	case e.desktop.Window != nil && process.HasDisplay():
		return e.openWindow(cmd)
	}
	return err
}

func serveCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Run the proxy alone, in this terminal", Args: takes(0, 0),
		Long: "Run the proxy with no tray icon. Ctrl-C lets running answers finish; a second one cuts them.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.runProxy(cmd, false, func(ctx context.Context, running *service.Service) error { return reportProblems(ctx, cmd, running) })
		},
	}
}

// runProxy keeps the proxy up for as long as while runs.
func (e *env) runProxy(cmd *cobra.Command, stayUp bool, while func(context.Context, *service.Service) error) error {
	ctx, cancel := process.UntilQuit(cmd.Context(), e.app.Home)
	defer cancel()
	running, err := service.Start(e.app.Store, stayUp)
	if errors.Is(err, process.ErrRunning) {
		if info, _ := process.Find(e.home); info.Address != "" {
			return fmt.Errorf("%w, on %s (process %d); `patchbay quit` stops it", err, info.Address, info.PID)
		}
	}
	if err != nil {
		return err
	}
	if status := running.Status(); status.Address != "" {
		remark(cmd, fmt.Sprintf("%s %s is listening on http://%s/v1, and logs to %s", product.Name, product.Version, status.Address, e.app.Home.LogFile()))
	}
	err = while(ctx, running)

	interrupted, stop := untilInterrupt(context.Background())
	defer stop()
	if streams := running.Status().Streams; streams > 0 {
		remark(cmd, fmt.Sprintf("Waiting up to %s for %s to finish; Ctrl-C quits now.", process.QuitLimit, counted(streams, "request")))
	}
	running.Stop(interrupted)
	return err
}

// reportProblems prints each problem as it arises, until ctx ends.
func reportProblems(ctx context.Context, cmd *cobra.Command, running *service.Service) error {
	last := health.Status{Address: running.Status().Address}
	for {
		now := running.Status()
		if now.Address != last.Address {
			remark(cmd, "Now listening on http://"+now.Address+"/v1")
		}
		remarkOnProblems(cmd, last.Problems, now.Problems)
		last = now
		select {
		case <-running.Changed():
		case <-ctx.Done():
			return nil
		}
		select {
		case <-time.After(reportPace):
		case <-ctx.Done():
		}
	}
}

func remarkOnProblems(cmd *cobra.Command, known, problems []health.Problem) {
	for _, problem := range problems {
		if !slices.Contains(known, problem) {
			remark(cmd, "Problem: "+withAdvice(problem.Text, problem.Remedy))
		}
	}
}

func windowCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "window", Short: "Open the settings window", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return e.openWindow(cmd) },
	}
}

func (e *env) openWindow(cmd *cobra.Command) error {
	switch {
	case e.desktop.Window == nil:
		return errors.New("this build has no window; the commands in `patchbay --help` do all that it does")
	case !process.HasDisplay():
		return errors.New("there is no display for the window; the commands in `patchbay --help` do all that it does")
	}
	return e.desktop.Window(cmd.Context(), e.app)
}

func quitCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "quit", Aliases: []string{"stop"}, Short: "Stop the running proxy, tray and window", Args: takes(0, 0),
		Long: "Stop Patchbay once running answers have finished. A configured Codex starts it again when it needs it.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			wasRunning, err := process.Quit(cmd.Context(), e.app.Home)
			if !wasRunning {
				return done(cmd, nil, err, "The proxy was not running.")
			}
			return done(cmd, nil, err, "Patchbay has stopped.")
		},
	}
}
