package app

import (
	"errors"
	"fmt"
	"time"

	"patchbay/app/activity"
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

func (s *Status) report(kind ProblemKind, gateway string, err error) {
	if err != nil {
		s.Problems = append(s.Problems, Problem{kind, gateway, err.Error()})
	}
}

// status holds what the files and the traffic show.
func (s *State) status(traffic activity.Summary, today usage.Totals) Status {
	status := Status{Version: Version, Active: s.ActiveSlug(), Summary: traffic, Today: Today{today.Requests, today.TokensText(), today.CostText()}}
	if time.Now().Before(s.Settings.CaptureUntil) {
		status.CaptureUntil = s.Settings.CaptureUntil
	}
	if s.SettingsErr != nil {
		status.report(SettingsProblem, "", fmt.Errorf("%w (the last good settings stay in use)", s.SettingsErr))
	}
	status.report(StorageProblem, "", s.DataErr)
	for _, g := range s.Settings.Gateways {
		switch health := s.Health(g.Name, traffic); health.Fault {
		case record.BadKey:
			status.report(KeyProblem, g.Name, errors.New(health.Error))
		case record.Quota:
			status.report(QuotaProblem, g.Name, errors.New(health.Error))
		}
	}
	return status
}

// Health is what the latest request or discovery showed of a gateway. Its time
// is zero if nothing is known.
func (s *State) Health(gateway string, traffic activity.Summary) activity.Health {
	request, discovery := traffic.Health[gateway], s.Discoveries[gateway]
	// A list of models proves less than a request: many gateways serve it to
	// anyone, and some to no one. It can show only that an outage is over.
	recovered := request.Fault == record.Outage && discovery.Fault == "" && discovery.At.After(request.At)
	switch {
	case !request.At.IsZero() && !recovered:
		return request
	case discovery.Fault == record.Refused:
		return activity.Health{}
	}
	return activity.Health{Fault: discovery.Fault, Error: discovery.Error, At: discovery.At}
}
