package service

import (
	"os"

	"patchbay/app/health"
)

// Status returns how the proxy is doing. It touches no file.
func (s *Service) Status() health.Status {
	status := health.Of(s.Current(), s.board.Summary(), s.usage.Today())
	status.Running, status.PID = true, os.Getpid()
	if info := s.published.Load(); info != nil {
		status.Address = info.Address
	}
	status.Problems = append(status.Problems, s.failures.problems()...)
	return status
}

// Changed signals that Status, Current or Codex's configuration may have
// changed. Signals coalesce. The channel is for one receiver.
func (s *Service) Changed() <-chan struct{} { return s.notifier.own }

// report notes that a task has failed, or with a nil error that it works.
func (s *Service) report(t task, err error) {
	if s.reportWithoutLogging(t, err) && err != nil {
		s.log.Warn("problem", "kind", t.kind(), "error", err)
	}
}

func (s *Service) reportWithoutLogging(t task, err error) (changed bool) {
	changed = s.failures.set(t, err)
	if changed {
		s.notifier.notify()
	}
	return changed
}
