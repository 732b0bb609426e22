// Package keycommand gets a gateway's key from a program, such as gcloud or a
// password manager. The key stays in memory, and is renewed before it expires.
package keycommand

import (
	"context"
	"sync"
	"time"
)

const (
	// TimeLimit leaves a person time to approve a password manager's prompt.
	TimeLimit = 30 * time.Second
	// failureLifetime keeps a burst of requests from running a failing program once each.
	failureLifetime = 2 * time.Second
)

// Source runs one command for many requests. It is safe for concurrent use.
type Source struct {
	run   func(earlierKey string) (string, error)
	clean func(string) (string, error)

	lock     sync.Mutex
	token    token
	refused  bool
	running  chan struct{} // closed when the present run ends; nil if there is none
	err      error
	failedAt time.Time
}

// New returns the source for a command, without running it. clean removes what may surround a key.
func New(command Command, clean func(string) (string, error)) *Source {
	return &Source{run: func(earlierKey string) (string, error) { return command.run(TimeLimit, earlierKey) }, clean: clean}
}

// Key returns the key. It waits for the command only if it has no key that is still valid.
// Nothing runs on a timer, so an idle Patchbay never prompts.
func (s *Source) Key(ctx context.Context) (string, error) {
	key, running, err := s.current()
	if running == nil {
		return key, err
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-running:
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.err != nil {
		return "", s.err
	}
	return s.token.key, nil
}

// current returns a valid key, or the run to wait for, or a recent failure. It starts a run if one is due.
func (s *Source) current() (key string, running <-chan struct{}, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	// The wall clock goes on while a laptop sleeps, and the monotonic one may not.
	now := time.Now().Round(0)
	lasts := s.token.expires.IsZero()
	valid := s.token.key != "" && !s.refused && (lasts || now.Before(s.token.expires))
	due := !valid || !lasts && !now.Before(s.token.renewAt)
	if due && s.running == nil && time.Since(s.failedAt) >= failureLifetime {
		s.running = make(chan struct{})
		go s.renew(s.token.key)
	}
	if valid {
		return s.token.key, nil, nil
	}
	return "", s.running, s.err
}

func (s *Source) renew(earlierKey string) {
	output, err := s.run(earlierKey)
	var renewed token
	if err == nil {
		renewed, err = parseToken(output, time.Now().Round(0), s.clean)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.err = err
	if err == nil {
		s.token, s.refused = renewed, false
	} else {
		s.failedAt = time.Now()
	}
	close(s.running)
	s.running = nil
}

// Refuse has the command run again, unless the key that a gateway refused has been replaced already.
func (s *Source) Refuse(_ context.Context, key string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.refused = s.refused || key == s.token.key
}
