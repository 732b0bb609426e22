package proxy

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
	"patchbay/proxy/search"
)

// door is a request's one way out. Nothing of it reaches a gateway or a search service
// but through a method here, and each of them first checks the project's rule and the
// budgets by the latest settings. A test keeps other files from going round it.
type door struct {
	exchange *exchange
	// placement is nil until it is first needed, and permit is as of the latest plan or attempt.
	placement *threads.Placement
	permit    route.Permit
}

// errPlanAgain is the failure of an attempt that was not sent, because a rule or a budget has changed since its plan.
var errPlanAgain = &conv.Error{Fault: record.Refused, Message: "the plan is out of date"}

// place finds out, once, whose code the request may hold.
func (d *door) place(ctx context.Context) threads.Placement {
	x := d.exchange
	switch {
	case d.placement != nil:
	case x.header == nil && x.caller.Role != record.Check:
		// Only a check has no words of the user's in it. Any other request of Patchbay's own must take over its cause's placement.
		d.placement = &threads.Placement{Whereabouts: route.Whereabouts{Unknown: "Patchbay did not note which thread it was made for"}}
	default:
		d.placement = new(x.server.memory.threads.Place(ctx, x.caller, x.request, x.server.config.Load().Projects))
	}
	return *d.placement
}

// renewPermit applies a config's rules, and the present state of its budgets, to the request.
func (d *door) renewPermit(ctx context.Context, config *Config) *conv.Error {
	permit := route.NewPermit(config.Projects, d.place(ctx).Whereabouts)
	budgets := slices.DeleteFunc(slices.Clone(config.Budgets), func(b budget.Budget) bool { return b.Project != "" && b.Project != permit.Folder })
	standings, err := d.exchange.server.memory.ledger.Standings(budgets, time.Now())
	if err != nil {
		return &conv.Error{Fault: record.Quota, Final: true, Message: "Patchbay cannot tell how much of its budgets is spent, so it sent nothing: " + err.Error()}
	}
	d.permit = permit.WithBudgets(standings)
	d.exchange.journal.Record.Project = d.permit.Folder
	return nil
}

// admit makes a check with a new permit, and returns why the request may not leave for a model now.
func (d *door) admit(ctx context.Context, check func(route.Permit, *catalog.Model) *conv.Error, model *catalog.Model) *conv.Error {
	latest := d.exchange.server.config.Load()
	if failure := d.renewPermit(ctx, latest); failure != nil {
		return failure
	}
	// A rule names a gateway, and that name may have been given to another server since the plan.
	planned, now := d.exchange.config.Gateways[model.Gateway], latest.Gateways[model.Gateway]
	if d.permit.IsConfined() && (now == nil || now.URL != planned.URL) {
		return errPlanAgain
	}
	return check(d.permit, model)
}

// encoder writes a request for a target.
type encoder func(*upstream.Target, conv.Noter) (*upstream.Message, *conv.Error)

// send has the request written for a target and delivers it. The message is nil if nothing was sent.
func (d *door) send(ctx context.Context, target *upstream.Target, encode encoder, out *responses.Writer, options upstream.Options) (*upstream.Message, upstream.Attempt) {
	if d.admit(ctx, route.Permit.Check, target.Model) != nil {
		return nil, upstream.Attempt{Failure: errPlanAgain}
	}
	// The request is written only now, since the permit says what must be left out of it.
	sent, failure := encode(target, d.exchange.journal.Note)
	if failure != nil {
		return nil, upstream.Attempt{Failure: failure}
	}
	d.exchange.journal.Record.Wire = string(target.WireName)
	attempt := upstream.Send(ctx, sent, out, options)
	d.charge(attempt.Record)
	return sent, attempt
}

// search runs one of a target's searches.
func (d *door) search(ctx context.Context, target *upstream.Target, service *search.Client, query string) ([]search.Result, error) {
	if failure := d.admit(ctx, route.Permit.CheckSearch, target.Model); failure != nil {
		return nil, failure
	}
	return service.Search(ctx, query)
}

// relay passes a request of one of Codex's tools to an endpoint of the ChatGPT plan.
func (d *door) relay(ctx context.Context, model *catalog.Model, path string, body []byte) (*http.Response, *conv.Error) {
	check := route.Permit.Check
	if strings.HasSuffix(path, "/search") {
		check = route.Permit.CheckSearch
	}
	if failure := d.admit(ctx, check, model); failure != nil {
		return nil, failure
	}
	g := d.exchange.config.Gateways[model.Gateway]
	return upstream.Relay(ctx, g, gateway.Call{
		Wire: profile.Responses, Method: http.MethodPost, URL: g.Endpoint(profile.Responses, path), Header: upstream.HeaderForPlan(d.exchange.header),
		Body: [][]byte{body}, Uncompressed: true, // Codex compresses only its requests to models.
	})
}

// charge counts an attempt toward the budgets as soon as it has ended.
func (d *door) charge(attempt record.Attempt) {
	if attempt.Usage == nil {
		return
	}
	server := d.exchange.server
	spent := budget.Spending{Account: budget.Account{Gateway: attempt.Gateway, Project: d.permit.Folder}, Tokens: attempt.Usage.Input + attempt.Usage.Output}
	if attempt.Cost != nil {
		spent.Dollars = *attempt.Cost
	}
	for _, low := range server.memory.ledger.Charge(spent, server.config.Load().Budgets, time.Now()) {
		text := fmt.Sprintf("%.0f%% of %s is spent", min(low.Share(), 1)*100, low.Name())
		d.exchange.journal.Note(record.Route, "%s", text)
		// The answer is over by now, so Codex shows the notice during the next.
		server.memory.budgetNotice.Store(&text)
	}
}
