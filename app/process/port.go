package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"syscall"

	"patchbay/app/remedy"
	"patchbay/app/settings"
)

// These are Winsock's codes, which differ from the syscall package's.
const (
	windowsReserved syscall.Errno = 10013
	windowsInUse    syscall.Errno = 10048
)

// Listen opens the proxy's port. Its error names the cause in plain words.
func Listen(address string) (net.Listener, error) {
	config := net.ListenConfig{KeepAlive: -1} // A loopback connection cannot fail silently, so it needs no probes.
	listener, err := config.Listen(context.Background(), "tcp", address)
	if err == nil {
		return listener, nil
	}
	cause := err.Error()
	switch errno, ok := errors.AsType[syscall.Errno](err); {
	case errno == syscall.EADDRINUSE || errno == windowsInUse:
		cause = "the port is in use by another program"
	case errno == windowsReserved && runtime.GOOS == "windows":
		cause = "Windows has reserved the port"
	case ok:
		cause = errno.Error()
	}
	return nil, remedy.Remedy{Action: remedy.ChangeAddress}.For(fmt.Errorf("cannot listen on %s: %s", address, cause))
}

// CheckAddress reports whether an address is free, or the running proxy's own.
func CheckAddress(home settings.Home, address string) error {
	listener, err := Listen(address)
	if err == nil {
		return listener.Close()
	}
	// The proxy may have taken the address and not yet said so.
	if token, tokenErr := home.Token(); tokenErr == nil && Running(home) && Probe(context.Background(), address, token) == nil {
		return nil
	}
	return err
}
