// Package app hands the command line, the tray and the window the parts of one
// installation. The work is done in the packages of those parts.
package app

import (
	"context"

	"patchbay/app/client"
	"patchbay/app/codexconfig"
	"patchbay/app/codexsync"
	"patchbay/app/diagnostics"
	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/app/store"
)

// App is one installation.
type App struct {
	Home   settings.Home
	Store  *store.Store   // reads the files
	Editor *editor.Editor // changes them
	Client *client.Client // asks the running proxy
}

// New returns the installation in home, without touching it.
func New(home settings.Home) *App {
	files := store.New(home)
	return &App{Home: home, Store: files, Editor: editor.New(files), Client: client.New(files)}
}

// Codex returns Codex's configuration, tied to this installation.
func (a *App) Codex() (codexconfig.Config, error) { return codexsync.Config(a.Home) }

// Diagnostics returns a report with no secrets, to paste into a bug report.
func (a *App) Diagnostics(ctx context.Context) string {
	return diagnostics.Report(a.Home, a.Store.State(), a.Client.Live(ctx))
}
