package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"patchbay/app/keychain"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// gatewayPatience outlasts the keychain's, so that a locked one is named as the cause.
const gatewayPatience = keychain.Deadline + 2*time.Second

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
	return []Finding{{Check: check, Level: problemIf(used), Summary: err.Error(),
		Fix: "Unlock or install a keychain, or name a variable for each key, under Key variable or with --key-env"}}
}

func (e examination) gateways(ctx context.Context) []Finding {
	var checks []check
	for _, g := range e.state.Settings.Gateways {
		checks = append(checks, func(ctx context.Context) []Finding { return e.gateway(ctx, g) })
	}
	if checks == nil {
		return []Finding{{Check: "Gateways", Level: Problem, Summary: "There is no gateway yet", Fix: "Add one in the window or with `patchbay gateway add`"}}
	}
	findings := runAll(ctx, checks...)
	if e.state.Settings.ActiveGateway() == nil {
		findings = append(findings, Finding{Check: "Gateways", Level: Problem, Summary: "No gateway is active", Fix: "Choose one in the tray or with `patchbay use GATEWAY`"})
	}
	return findings
}

// gateway asks for the model list, which costs nothing.
func (e examination) gateway(ctx context.Context, g *settings.Gateway) []Finding {
	ctx, cancel := context.WithTimeout(ctx, gatewayPatience)
	defer cancel()
	finding := Finding{Check: "Gateway " + g.Name, Level: problemIf(g == e.state.Settings.ActiveGateway())}
	err := e.app.Editor.Discover(ctx, g.Name)
	models := len(e.app.Store.State().ModelsOf(g.Name))
	var fault record.Fault
	if failure, ok := errors.AsType[*catalog.DiscoveryError](err); ok {
		fault = failure.Fault
	}
	switch {
	case err == nil && models == 0:
		finding.Summary, finding.Fix = "It answers, but lists no model", remedy(record.Refused)
	case err == nil:
		return passed(finding.Check, fmt.Sprintf("%s answers; models: %d", g.URL, models))
	case fault == record.Refused && models > 0:
		return passed(finding.Check, fmt.Sprintf("%s answers, with no list; models added by hand: %d", g.URL, models))
	default:
		finding.Summary, finding.Fix = err.Error(), remedy(fault)
	}
	return []Finding{finding}
}

func remedy(fault record.Fault) string {
	switch fault {
	case record.BadKey:
		return "Give the key again in the window or with `patchbay gateway edit`"
	case record.Quota:
		return "Add credit at the gateway"
	case record.RateLimit:
		return "Wait a minute and check again"
	case record.Refused:
		return "Check the gateway's URL, or add a model by hand in the window or with `patchbay model add`"
	default:
		return "Check that the gateway is up, and that its URL and proxy setting are right"
	}
}

func problemIf(fatal bool) Level {
	if fatal {
		return Problem
	}
	return Warning
}
