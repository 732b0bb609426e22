package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/keychain"
	"patchbay/app/remedy"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// gatewayTimeout is longer than the keychain's, so that a locked one is named as the cause.
const gatewayTimeout = keychain.Deadline + 2*time.Second

func (e examination) keychain(ctx context.Context) []Finding {
	const check = "Keychain"
	s := e.state.Settings
	used := s.Search.Keychain != "" || slices.ContainsFunc(s.Gateways, func(g *settings.Gateway) bool { return g.Keychain != "" })
	if !used && len(s.Gateways) > 0 {
		return passed(check, "Not needed by the present gateways") // asking could raise a password prompt
	}
	err := keychain.Probe(ctx)
	if err == nil {
		return passed(check, "Available")
	}
	return []Finding{{Check: check, Level: problemIf(used), Summary: err.Error(), Remedy: remedy.Remedy{Action: remedy.UseKeyVariable}}}
}

func (e examination) gateways(ctx context.Context) []Finding {
	var checks []check
	for _, g := range e.state.Settings.Gateways {
		checks = append(checks, func(ctx context.Context) []Finding { return e.gateway(ctx, g) })
	}
	return runAll(ctx, checks...)
}

// gateway asks for the model list, which costs nothing.
func (e examination) gateway(ctx context.Context, g *settings.Gateway) []Finding {
	ctx, cancel := context.WithTimeout(ctx, gatewayTimeout)
	defer cancel()
	err := e.app.Editor.Discover(ctx, g.Name)
	models := len(e.app.Store.State().ModelsOf(g.Name))
	finding := Finding{
		Check: gatewayCheck(g.Name), Level: problemIf(g == e.state.Settings.ActiveGateway()),
		Cause: health.NoModelProblem, Remedy: remedy.Remedy{Action: remedy.AddModel, Gateway: g.Name},
	}
	fault := record.Outage
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok {
		fault = failure.Fault
	}
	switch {
	case err == nil && models == 0:
		finding.Summary = "It answers, but lists no model"
		return []Finding{finding}
	case err == nil:
		return e.wire(ctx, g, finding.Level, fmt.Sprintf("%s answers; models: %d", g.URL, models))
	case fault == record.Refused && models > 0:
		return e.wire(ctx, g, finding.Level, fmt.Sprintf("%s answers, with no list; models added by hand: %d", g.URL, models))
	}
	finding.Summary = err.Error()
	if problem, failing := health.FaultProblem(g, activity.Health{Fault: fault}); failing {
		finding.Cause, finding.Remedy = problem.Kind, problem.Remedy
	}
	return []Finding{finding}
}

// wire finishes the check of a gateway that answers, by making sure that it has
// the endpoint that its chosen model is sent to.
func (e examination) wire(ctx context.Context, g *settings.Gateway, level Level, summary string) []Finding {
	found, err := e.app.Editor.CheckWire(ctx, g.Name)
	if err != nil {
		return passed(gatewayCheck(g.Name), summary) // No model is chosen, which the status reports.
	}
	if !found.Missing {
		return passed(gatewayCheck(g.Name), fmt.Sprintf("%s; protocol: %s", summary, found.Choice.Wire))
	}
	finding := Finding{
		Check: gatewayCheck(g.Name), Level: level, Summary: "It answers, but " + found.Cause,
		Remedy: remedy.Remedy{Action: remedy.CheckGateway, Gateway: g.Name},
	}
	if found.Better != "" {
		finding.Remedy, finding.Fix = remedy.Remedy{}, fmt.Sprintf("Set its protocol to %s", found.Better)
		finding.Apply = func(context.Context) error { return e.app.Editor.FixWire(found) }
	}
	return []Finding{finding}
}

func problemIf(fatal bool) Level {
	if fatal {
		return Problem
	}
	return Warning
}
