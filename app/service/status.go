package service

import (
	"os"

	"patchbay/app/health"
)

// Status returns how Patchbay is doing. It reads no file, since the tray asks after every request.
func (s *Service) Status() health.Status { return s.proxyStatus().Conclude(*s.codex.Load()) }

func (s *Service) proxyStatus() health.Status {
	status := health.Of(s.store.Home, s.Current(), s.board.Summary(), s.usage.Today()).WithBudgets(s.Current(), s.ledger)
	status.Running, status.PID = true, os.Getpid()
	if info := s.published.Load(); info != nil {
		status.Address = info.Address
	}
	status.Problems = append(s.failures.problems(s.store.Home, status.Address != ""), status.Problems...)
	return status
}

// Changed signals that Status, Current or Codex's configuration may have
// changed. Signals coalesce. The channel is for one receiver.
func (s *Service) Changed() <-chan struct{} { return s.notifier.own }

// report notes that a task has failed, or with a nil error that it works.
func (s *Service) report(t task, err error) {
	if s.reportWithoutLogging(t, err) && err != nil {
		s.log.Warn("problem", "task", t, "error", err)
	}
}

func (s *Service) reportWithoutLogging(t task, err error) (changed bool) {
	changed = s.failures.set(t, err)
	if changed {
		s.notifier.notify()
	}
	return changed
}
