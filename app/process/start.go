package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"patchbay/app/codexconfig"
	"patchbay/app/remedy"
	"patchbay/app/settings"
)

const (
	// We give up before Codex does, so that it can show why.
	startTimeout  = codexconfig.ShimTimeout - time.Second
	pollInterval  = 10 * time.Millisecond
	relaunchPause = 500 * time.Millisecond
)

// Start starts Patchbay in the background, unless it runs already, and returns
// once the proxy answers.
func Start(ctx context.Context, home settings.Home) error {
	token, err := home.Token()
	if err != nil {
		return err
	}
	s, _ := home.Current()
	return launcher{Binary: Executable(), DataDir: string(home), Address: s.Listen, Token: token}.ensure(ctx)
}

// launcher says which Patchbay to reach, and how to start it.
type launcher struct {
	Binary, DataDir, Address, Token string
}

// ensure returns once the proxy answers, having started it if need be.
func (p launcher) ensure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := Probe(ctx, p.Address, p.Token)
	if errors.Is(err, ErrStopped) {
		err = p.start(ctx)
	}
	if errors.Is(err, ErrForeign) {
		return remedy.Remedy{Action: remedy.ChangeAddress}.For(err)
	}
	return err
}

func (p launcher) start(ctx context.Context) error {
	// A file, not a pipe: the child outlives us, and Codex waits for our pipes to close.
	log, err := os.OpenFile(filepath.Join(p.DataDir, "start.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	exited := make(chan error, 1)
	for launch := time.After(0); ; {
		select {
		case <-launch:
			child, err := startDetached(p.Binary, []string{"--background", "--home", p.DataDir}, p.DataDir, log)
			if err != nil {
				return fmt.Errorf("cannot start Patchbay: %w", err)
			}
			go func() { exited <- child.Wait() }()
		case err := <-exited:
			if err != nil {
				return fmt.Errorf("cannot start Patchbay (%w): %s", err, explanation(log.Name()))
			}
			// It gave way to another Patchbay, which is starting, or else quitting.
			launch = time.After(relaunchPause)
		case <-time.After(pollInterval):
			if err := Probe(ctx, p.Address, p.Token); !errors.Is(err, ErrStopped) {
				return err
			}
		case <-ctx.Done():
			return fmt.Errorf("nothing listens on %s after starting Patchbay: %s", p.Address, explanation(log.Name()))
		}
	}
}

func explanation(logPath string) string {
	text, _ := os.ReadFile(logPath)
	if said := strings.TrimSpace(string(text)); said != "" {
		return said
	}
	return "run `patchbay doctor`"
}
