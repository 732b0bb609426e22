//go:build !linux && !darwin && !windows

package gateway

import (
	"errors"
	"time"
)

func setRetransmissionLimit(uintptr, time.Duration) error { return errors.ErrUnsupported }
