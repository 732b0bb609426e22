// Package app lies between the proxy and the user interfaces. App holds the
// operations that command line, tray and window share; they work on the files
// in the home folder, whether or not the proxy runs. Service runs the proxy and
// follows those files.
package app

import (
	"fmt"

	"patchbay/app/codexconfig"
	"patchbay/app/keychain"
	"patchbay/app/settings"
	"patchbay/app/shim"
	"patchbay/proxy/gateway"
)

// The program's name and version. FyneApp.toml lies outside every package, so
// it cannot be embedded; a test holds these to it.
const (
	Name    = "Patchbay"
	Version = "0.1.0"
)

func init() { gateway.UserAgent = Name + "/" + Version }

// App is one installation. It is safe for concurrent use. Methods that take a
// context may wait for the keychain or a gateway.
type App struct {
	Home settings.Home
	keys *keychain.Keychain
}

// New returns the installation in home, without touching it.
func New(home settings.Home) *App {
	return &App{Home: home, keys: keychain.New(string(home))}
}

// Notes are whole sentences for the user about an operation that succeeded.
type Notes []string

func (n *Notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// Codex returns Codex's configuration, tied to this installation.
func (a *App) Codex() (codexconfig.Config, error) {
	s, _ := a.Home.Current()
	return a.codexAt(s.Listen)
}

func (a *App) codexAt(address string) (codexconfig.Config, error) {
	home, err := codexconfig.Home()
	return codexconfig.Config{CodexHome: home, DataDir: string(a.Home), Binary: shim.Executable(), Address: address}, err
}

// mendCodex makes Codex's configuration follow this binary and address.
func (a *App) mendCodex(address string) error {
	codex, _ := a.codexAt(address) // Mend finds the Codex homes in its own record
	return codex.Mend()
}

// expireCodexModels spares a new Codex session five minutes of an old list.
// A running one learns of the change from the catalog's ETag.
func (a *App) expireCodexModels() {
	codex, err := a.Codex()
	if status, _ := codex.Status(); err == nil && status.Configured && !status.Stale {
		_ = codex.ClearModelCache()
	}
}

// update is Home.Update for changes that may alter the catalog.
func (a *App) update(edit func(*settings.Settings) error) error {
	err := a.Home.Update(func(s *settings.Settings) error {
		// Left implicit, the active gateway would change with the order.
		if active := s.ActiveGateway(); active != nil {
			s.Active = active.Name
		}
		return edit(s)
	})
	if err == nil {
		a.expireCodexModels()
	}
	return err
}

// UsageFolder is where package usage keeps this installation's records.
func (a *App) UsageFolder() string { return a.Home.Path("usage") }

// CaptureFolder is where bodies go while capture is on.
func (a *App) CaptureFolder() string { return a.Home.Path("capture") }

// LogFile is the proxy's log. Its older parts lie beside it.
func (a *App) LogFile() string { return a.Home.Path("logs", "patchbay.log") }
