package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"

	"patchbay/app/process"
)

func (e examination) settings(context.Context) (findings []Finding) {
	const check = "Settings"
	home := e.app.Home
	if err := e.state.SettingsErr; err != nil {
		findings = append(findings, Finding{Check: check, Level: Problem, Summary: err.Error(),
			Fix: "Correct " + home.File() + "; until then the last good settings apply"})
	}
	if err := e.state.DataErr; err != nil {
		findings = append(findings, Finding{Check: check, Level: Warning, Summary: err.Error(),
			Fix: "Upgrade Patchbay, or delete that file; it holds only what can be learned again"})
	}
	if info, err := os.Stat(home.TokenFile()); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		findings = append(findings, Finding{Check: check, Level: Warning,
			Summary: "Other users may read the local token in " + home.TokenFile(),
			Fix:     "Make the file readable by you alone",
			Apply:   func(context.Context) error { return os.Chmod(home.TokenFile(), 0o600) }})
	}
	if findings == nil {
		return passed(check, home.File())
	}
	return findings
}

func (e examination) proxy(ctx context.Context) []Finding {
	const check = "Proxy"
	token, err := e.app.Home.Token()
	if err != nil {
		return []Finding{{Check: check, Level: Problem, Summary: err.Error(), Fix: "Make " + string(e.app.Home) + " writable, or set PATCHBAY_HOME to another folder"}}
	}
	address := e.state.Settings.Listen
	err = process.Probe(ctx, address, token)
	if errors.Is(err, process.ErrStopped) {
		// Windows reserves whole ranges of ports on which nothing listens.
		err = cmp.Or(tryListening(address), err)
	}
	info, running := process.Find(e.app.Home)
	switch {
	case err == nil:
		return passed(check, "Listening on "+address)
	case !errors.Is(err, process.ErrStopped):
		return []Finding{{Check: check, Level: Problem, Summary: "Cannot use the port: " + err.Error(),
			Fix: "Move Patchbay and Codex's configuration to a free port", Apply: e.moveToFreePort}}
	case running:
		return []Finding{{Check: check, Level: Problem,
			Summary: fmt.Sprintf("Patchbay is running but not listening on %s: %s", address, cmp.Or(info.Problem, "it gives no reason")),
			Fix:     "Quit Patchbay and open it again"}}
	}
	return []Finding{{Check: check, Level: Warning, Summary: "Not running; " + address + " is free",
		Fix: "Start it in the window or with `patchbay serve`. A configured Codex starts it by itself", Apply: e.startProxy, Optional: true}}
}

func (e examination) startProxy(ctx context.Context) error { return process.Start(ctx, e.app.Home) }

func tryListening(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

// moveToFreePort counts upwards, because a port that the system picks is one
// that it also hands to outgoing connections.
func (e examination) moveToFreePort(ctx context.Context) error {
	host, portText, _ := net.SplitHostPort(e.state.Settings.Listen)
	taken, _ := strconv.Atoi(portText)
	const widestReservation = 2000
	for port := taken + 1; port <= taken+widestReservation; port++ {
		if address := net.JoinHostPort(host, strconv.Itoa(port)); tryListening(address) == nil {
			_, err := e.app.Editor.Set(ctx, "listen", address)
			return err
		}
	}
	return fmt.Errorf("no port above %d is free; choose one in the window or with `patchbay set listen`", taken)
}
