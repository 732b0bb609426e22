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

	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/remedy"
)

func (e examination) files(context.Context) []Finding {
	home := e.app.Home
	if info, err := os.Stat(home.TokenFile()); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return []Finding{{Check: settingsCheck, Level: Warning,
			Summary: "Other users may read the local token in " + home.TokenFile(),
			Fix:     "Make the file readable by you alone",
			Apply:   func(context.Context) error { return os.Chmod(home.TokenFile(), 0o600) }}}
	}
	return passed(settingsCheck, home.File())
}

func (e examination) proxy(ctx context.Context) []Finding {
	token, err := e.app.Home.Token()
	if err != nil {
		return []Finding{{Check: proxyCheck, Level: Problem, Summary: err.Error(), Remedy: remedy.Remedy{Action: remedy.CheckFolder, Subject: string(e.app.Home)}}}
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
		return passed(proxyCheck, "Listening on "+address)
	case !errors.Is(err, process.ErrStopped):
		return []Finding{{Check: proxyCheck, Level: Problem, Summary: "Cannot use the port: " + err.Error(),
			Cause: health.ListenProblem, Fix: "Move Patchbay and Codex's configuration to a free port", Apply: e.moveToFreePort}}
	case running:
		return []Finding{{Check: proxyCheck, Level: Problem,
			Summary: fmt.Sprintf("Patchbay is running but not listening on %s: %s", address, cmp.Or(info.Problem, "it gives no reason")),
			Cause:   health.ListenProblem, Remedy: remedy.Remedy{Action: remedy.RestartProxy}}}
	}
	return []Finding{{Check: proxyCheck, Level: Warning, Summary: "Not running; " + address + " is free",
		Remedy: remedy.Remedy{Action: remedy.StartProxy}, Apply: e.startProxy, Optional: true}}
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
	return fmt.Errorf("no port above %d is free", taken)
}
