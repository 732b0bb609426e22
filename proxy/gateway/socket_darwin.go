package gateway

import (
	"time"

	"golang.org/x/sys/unix"
)

func setRetransmissionLimit(socket uintptr, limit time.Duration) error {
	return unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_RXT_CONNDROPTIME, int(limit.Seconds()))
}
