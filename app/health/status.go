// Package health says whether Codex can work through Patchbay, and if not, why.
package health

import (
	"errors"
	"fmt"
	"time"

	"patchbay/app/activity"
	"patchbay/app/product"
	"patchbay/app/store"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

// Status is how the proxy is doing.
type Status struct {
	Running bool   `json:"running"`
	Version string `json:"version"`
	PID     int    `json:"pid,omitzero"`
	Address string `json:"address,omitzero"` // where it listens; empty if it does not
	Active  string `json:"active,omitzero"`  // the active model's slug
	activity.Summary
	Today        Today     `json:"today"`
	CaptureUntil time.Time `json:"capture_until,omitzero"` // zero once capture is off
	Problems     []Problem `json:"problems"`
}

// Today is the day's usage, as text that may say "unknown".
type Today struct {
	Requests int    `json:"requests"`
	Tokens   string `json:"tokens"`
	Cost     string `json:"cost"`
}

// Problem is something that only the user can mend.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Gateway string      `json:"gateway,omitzero"`
	Text    string      `json:"text"`
}

// ProblemKind sorts problems. Together with the gateway it tells one from another.
type ProblemKind string

// The kinds of problem.
const (
	ListenProblem   ProblemKind = "listen"
	SettingsProblem ProblemKind = "settings"
	KeyProblem      ProblemKind = "key"
	QuotaProblem    ProblemKind = "quota"
	StorageProblem  ProblemKind = "storage"
	CodexProblem    ProblemKind = "codex" // its configuration could not be mended
)

// Report adds a problem, unless err is nil.
func (s *Status) Report(kind ProblemKind, gateway string, err error) {
	if err != nil {
		s.Problems = append(s.Problems, Problem{kind, gateway, err.Error()})
	}
}

// Of returns what the files and the traffic show.
func Of(s *store.State, traffic activity.Summary, today usage.Totals) Status {
	status := Status{Version: product.Version, Active: s.ActiveSlug(), Summary: traffic, Today: Today{today.Requests, today.TokensText(), today.CostText()}}
	if time.Now().Before(s.Settings.CaptureUntil) {
		status.CaptureUntil = s.Settings.CaptureUntil
	}
	if s.SettingsErr != nil {
		status.Report(SettingsProblem, "", fmt.Errorf("%w (the last good settings stay in use)", s.SettingsErr))
	}
	status.Report(StorageProblem, "", s.DataErr)
	for _, g := range s.Settings.Gateways {
		switch health := s.Health(g.Name, traffic); health.Fault {
		case record.BadKey:
			status.Report(KeyProblem, g.Name, errors.New(health.Error))
		case record.Quota:
			status.Report(QuotaProblem, g.Name, errors.New(health.Error))
		}
	}
	return status
}

// Live is the proxy's status and its latest requests, oldest first.
type Live struct {
	Status   Status          `json:"status"`
	Requests []record.Record `json:"requests"`
}

// FollowPath is the route on which the proxy sends a Live after each change.
const FollowPath = "/patchbay/follow"
