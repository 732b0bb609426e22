package proxy

import (
	"context"
	"net/http"
	"strings"
	"time"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// This file is the one door out. Nothing of a request reaches a gateway or a search
// service but through a function here, and each of them first checks the project's
// rule and the budgets by the latest settings. A test keeps other files from going round it.

// errPlanAgain is the failure of an attempt that was not sent, because a rule or a budget has changed since its plan.
var errPlanAgain = &conv.Error{Fault: record.Refused, Message: "the plan is out of date"}

// place finds out, once, whose code the request may hold.
func (x *exchange) place(ctx context.Context) threads.Placement {
	switch {
	case x.placement != nil:
	case x.header == nil && x.caller.Role != record.Check:
		// Only a check has no words of the user's in it. Any other request of Patchbay's own must take over its cause's placement.
		x.placement = &threads.Placement{Whereabouts: route.Whereabouts{Unknown: "Patchbay did not note which thread it was made for"}}
	default:
		placement := x.server.memory.threads.Place(ctx, x.caller, x.request, x.server.config.Load().Projects)
		x.placement = &placement
	}
	return *x.placement
}

// renewPermit applies a config's rules, and the present state of its budgets, to the request.
func (x *exchange) renewPermit(ctx context.Context, config *Config) *conv.Error {
	standings, err := x.server.memory.ledger.Standings(config.Budgets, time.Now())
	if err != nil {
		return &conv.Error{Fault: record.Quota, Final: true, Message: "Patchbay cannot tell how much of its budgets is spent, so it sent nothing: " + err.Error()}
	}
	x.permit = route.NewPermit(config.Projects, standings, x.place(ctx).Whereabouts)
	x.journal.Record.Project = x.permit.Folder
	return nil
}

// admit makes a check with a new permit, and returns why the request may not leave for a model now.
func (x *exchange) admit(ctx context.Context, check func(route.Permit, *catalog.Model) *conv.Error, model *catalog.Model) *conv.Error {
	latest := x.server.config.Load()
	if failure := x.renewPermit(ctx, latest); failure != nil {
		return failure
	}
	// A rule names a gateway, and that name may have been given to another server since the plan.
	if planned, now := x.config.Gateways[model.Gateway], latest.Gateways[model.Gateway]; x.permit.IsConfined() && (now == nil || now.URL != planned.URL) {
		return errPlanAgain
	}
	return check(x.permit, model)
}

// send writes the request for the target and delivers it. The message is nil if nothing was sent.
func (l *loop) send(ctx context.Context, options upstream.Options) (*upstream.Message, upstream.Attempt) {
	x := l.exchange
	if x.admit(ctx, route.Permit.Check, l.target.Model) != nil {
		return nil, upstream.Attempt{Failure: errPlanAgain}
	}
	// The request is written only now, since the permit says what must be left out of it.
	sent, failure := l.encode(l.target, x.journal.Note)
	if failure != nil {
		return nil, upstream.Attempt{Failure: failure}
	}
	x.journal.Record.Wire, x.lastSent = string(l.target.WireName), sent
	attempt := upstream.Send(ctx, sent, l.out, options)
	x.charge(attempt.Record)
	return sent, attempt
}

// search runs one of the target's searches.
func (l *loop) search(ctx context.Context, query string) ([]search.Result, error) {
	x := l.exchange
	if failure := x.admit(ctx, route.Permit.CheckSearch, l.target.Model); failure != nil {
		return nil, failure
	}
	return x.config.Search.Search(ctx, query)
}

// relay passes a request of one of Codex's tools to an endpoint of the ChatGPT plan.
func (x *exchange) relay(ctx context.Context, model *catalog.Model, path string, body []byte) (*http.Response, *conv.Error) {
	check := route.Permit.Check
	if strings.HasSuffix(path, "/search") {
		check = route.Permit.CheckSearch
	}
	if failure := x.admit(ctx, check, model); failure != nil {
		return nil, failure
	}
	g := x.config.Gateways[model.Gateway]
	return upstream.Relay(ctx, g, gateway.Call{
		Wire: profile.Responses, Method: http.MethodPost, URL: g.Endpoint(profile.Responses, path), Header: upstream.HeaderForPlan(x.header),
		Body: [][]byte{body}, Uncompressed: true, // Codex compresses only its requests to models.
	})
}

// charge counts an attempt toward the budgets as soon as it has ended.
func (x *exchange) charge(attempt record.Attempt) {
	if attempt.Usage == nil {
		return
	}
	spent := budget.Spending{Account: budget.Account{Gateway: attempt.Gateway, Project: x.permit.Folder}, Tokens: attempt.Usage.Input + attempt.Usage.Output}
	if attempt.Cost != nil {
		spent.Dollars = *attempt.Cost
	}
	for _, low := range x.server.memory.ledger.Charge(spent, x.server.config.Load().Budgets, time.Now()) {
		x.noteLowBudget(low)
	}
}
