// Package process finds, starts and stops Patchbay's processes. Each home has at
// most one proxy and one window.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"patchbay/app/internal/datafile"
	"patchbay/app/settings"
)

// ErrRunning means that another process holds the home.
var ErrRunning = errors.New("Patchbay is already running") //nolint:staticcheck // a proper name

// claimTimeout outlasts the moment for which Running holds the lock.
const claimTimeout = 150 * time.Millisecond

// Info is what the running process says about itself.
type Info struct {
	PID     int    `json:"pid"`
	Address string `json:"address,omitzero"` // empty while it cannot listen
	Problem string `json:"problem,omitzero"` // why it is not at the address in the settings
}

// InfoFile returns the path of the file that changes whenever Info does.
func InfoFile(home settings.Home) string { return home.Path("running.json") }

func infoCache(home settings.Home) datafile.Cache[Info] {
	return datafile.Cache[Info]{Path: InfoFile(home), Version: 1}
}

func lockOf(home settings.Home, options ...flock.Option) *flock.Flock {
	return flock.New(home.Path("instance.lock"), options...)
}

// ProxyClaim is the right to be the running proxy. The system ends it with the process.
type ProxyClaim struct {
	home settings.Home
	lock *flock.Flock
}

// ClaimProxy claims the home, or returns ErrRunning.
func ClaimProxy(home settings.Home) (*ProxyClaim, error) {
	if err := os.MkdirAll(string(home), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create Patchbay's folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), claimTimeout)
	defer cancel()
	claim := &ProxyClaim{home, lockOf(home)}
	if _, err := claim.lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrRunning
	} else if err != nil {
		return nil, fmt.Errorf("cannot write to Patchbay's folder: %w", err)
	}
	_ = os.Remove(InfoFile(home)) // A process that was killed may have left this file.
	return claim, nil
}

// Publish tells other processes where this one listens, or why it does not.
func (c *ProxyClaim) Publish(info Info) error {
	info.PID = os.Getpid()
	return infoCache(c.home).Update(func(stored *Info) { *stored = info })
}

// Release ends the claim.
func (c *ProxyClaim) Release() {
	_ = os.Remove(InfoFile(c.home))
	_ = c.lock.Close()
}

// Running reports whether a process holds the home. It may not listen yet.
func Running(home settings.Home) bool {
	lock := lockOf(home, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Find returns the running process's Info. That is empty while it starts, and
// when its home cannot be written.
func Find(home settings.Home) (info Info, running bool) {
	if !Running(home) {
		return Info{}, false
	}
	info, _ = infoCache(home).Read()
	return info, true
}
