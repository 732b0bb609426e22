package app

import (
	"maps"
	"os"
	"slices"
)

// duty is a job of the Service that can fail without stopping it.
type duty int

const (
	listening duty = iota
	watching
	mending
	publishing
	logging
	learning
	capturing
)

func (d duty) kind() ProblemKind {
	switch d {
	case listening:
		return ListenProblem
	case watching:
		return SettingsProblem
	case mending:
		return CodexProblem
	}
	return StorageProblem
}

// Current returns the State that the proxy is using.
func (s *Service) Current() *State { return s.state.Load() }

// Status returns how the proxy is doing. It touches no file.
func (s *Service) Status() Status {
	status := s.state.Load().status(s.board.Summary(), s.usage.Today())
	status.Running, status.PID = true, os.Getpid()
	if info := s.published.Load(); info != nil {
		status.Address = info.Address
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, failed := range slices.Sorted(maps.Keys(s.problems)) {
		status.Problems = append(status.Problems, Problem{Kind: failed.kind(), Text: s.problems[failed]})
	}
	return status
}

// Changed signals that Status, Current or Codex's configuration may have
// changed. Signals coalesce. The channel is for one receiver.
func (s *Service) Changed() <-chan struct{} { return s.changed }

func (s *Service) notify() {
	poke(s.changed)
	for follower := range s.followers.Range {
		poke(follower.(chan struct{}))
	}
}

// setProblem reports that a duty has failed, or with a nil error that it works.
func (s *Service) setProblem(d duty, err error) {
	if s.noteProblem(d, err) && err != nil {
		s.log.Warn("problem", "kind", d.kind(), "error", err)
	}
}

func (s *Service) noteProblem(d duty, err error) (changed bool) {
	s.mu.Lock()
	old := s.problems[d]
	if delete(s.problems, d); err != nil {
		s.problems[d] = err.Error()
	}
	changed = old != s.problems[d]
	s.mu.Unlock()
	if changed {
		s.notify()
	}
	return changed
}
