package settings

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"patchbay/app/internal/datafile"
)

// HomeVariable names the environment variable that replaces the default Home.
const HomeVariable = "PATCHBAY_HOME"

// tokenPrefix carries the token's version. A reader takes any one word as it is.
const tokenPrefix = "pb1_"

// Home is the absolute path of the folder that holds one installation's
// settings and data. It is created on the first write.
type Home string

// FindHome returns the folder that PATCHBAY_HOME names, or the default.
func FindHome() (Home, error) {
	dir := os.Getenv(HomeVariable)
	if dir == "" {
		return defaultHome()
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// defaultHome returns Patchbay's folder among the user's configuration.
func defaultHome() (Home, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("no folder for settings (%w); set %s", err, HomeVariable)
	}
	return Home(filepath.Join(dir, "patchbay")), nil
}

// Path returns the path of a file or folder in the home.
func (h Home) Path(name ...string) string {
	return filepath.Join(string(h), filepath.Join(name...))
}

// File returns the path of the settings file.
func (h Home) File() string { return h.Path("settings.toml") }

// TokenFile returns the path of the file that holds the local token.
func (h Home) TokenFile() string { return h.Path("token") }

// Token returns the secret that local clients show to the proxy, and creates
// it on first use.
func (h Home) Token() (string, error) {
	token, err := h.readToken()
	if token != "" || err != nil {
		return token, err
	}
	err = datafile.Locked(h.TokenFile(), func() (err error) {
		if token, err = h.readToken(); token != "" || err != nil {
			return err
		}
		token = tokenPrefix + rand.Text()
		// An empty file would pass its mode on to the new one.
		_ = os.Remove(h.TokenFile())
		return datafile.Write(h.TokenFile(), []byte(token+"\n"))
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

func (h Home) readToken() (string, error) {
	raw, err := os.ReadFile(h.TokenFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot read the local token: %w", err)
	}
	token := strings.TrimSpace(string(raw))
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s is damaged; delete it, and Patchbay makes a new token", h.TokenFile())
	}
	return token, nil
}

// UsageFolder is where package usage keeps this installation's records.
func (h Home) UsageFolder() string { return h.Path("usage") }

// ActivityFolder is where package activity keeps the latest requests.
func (h Home) ActivityFolder() string { return h.Path("activity") }

// CaptureFolder is where bodies go while capture is on.
func (h Home) CaptureFolder() string { return h.Path("capture") }

// LogFile is the proxy's log. Its older parts lie beside it.
func (h Home) LogFile() string { return h.Path("logs", "patchbay.log") }

// LoginChangeFile is written whenever Patchbay changes the login item, because
// the item itself cannot be watched on every system.
func (h Home) LoginChangeFile() string { return h.Path("login.changed") }
