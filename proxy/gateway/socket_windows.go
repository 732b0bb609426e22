package gateway

import (
	"time"

	"golang.org/x/sys/windows"
)

func setRetransmissionLimit(socket uintptr, limit time.Duration) error {
	return windows.SetsockoptInt(windows.Handle(socket), windows.IPPROTO_TCP, windows.TCP_MAXRT, int(limit.Seconds()))
}
