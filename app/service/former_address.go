package service

import (
	"log/slog"
	"net/http"
	"time"

	"patchbay/app/codexsync"
	"patchbay/app/settings"
)

// formerAddressLife is how long the former address is kept after its last request.
const formerAddressLife = 10 * time.Minute

// formerListener serves the address that Codex's configuration named when the
// proxy started. If the settings were edited by hand meanwhile, the Codex that
// starts Patchbay has read that address already, and cannot be told the new one.
type formerListener struct {
	*listener
	unused *time.Timer // fires when the port should be given back
}

func newFormerListener(handler http.Handler, log *slog.Logger) *formerListener {
	unused := time.NewTimer(formerAddressLife)
	unused.Stop()
	serve := func(w http.ResponseWriter, r *http.Request) {
		unused.Reset(formerAddressLife)
		defer unused.Reset(formerAddressLife)
		handler.ServeHTTP(w, r)
	}
	return &formerListener{newListener(http.HandlerFunc(serve), log), unused}
}

// open must be called before Codex's configuration is corrected. If another
// program has the port, the token command tells Codex that the proxy has moved.
func (f *formerListener) open(home settings.Home) {
	codex, err := codexsync.Config(home)
	if err != nil {
		return
	}
	if address := codex.FormerAddress(); address != "" && f.moveTo(address) == nil {
		f.unused.Reset(formerAddressLife)
	}
}
