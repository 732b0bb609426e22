package proxy

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"patchbay/proxy/budget"
	"patchbay/proxy/internal/confine"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/project"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

// BenchmarkDoor is what projects and budgets add to a turn: placing it, a permit for the plan and another for the attempt.
func BenchmarkDoor(b *testing.B) {
	for _, size := range []struct{ items, projects int }{{600, 3}, {6000, 3}, {600, 100}} {
		b.Run(fmt.Sprintf("%d items, %d projects", size.items, size.projects), func(b *testing.B) {
			server, config := testServer(b, &proxytest.Gateway{})
			for i := range size.projects {
				folder := fmt.Sprint("/home/someone/code/project-", i)
				config.Projects = append(config.Projects, &project.Rule{Place: project.Place{Folder: folder}, Model: "g/coder", Gateways: []string{"g"}})
				config.Budgets = append(config.Budgets, budget.Budget{Project: folder, Limit: budget.Limit{Amount: 5, Period: budget.Month}})
			}
			_, _ = server.memory.ledger.Standings(config.Budgets, time.Now())
			for i := range 30 * min(size.projects, 20) {
				server.memory.ledger.Charge(budget.Spending{Account: budget.Account{Project: config.Budgets[i/30].Project}}, nil, time.Now().AddDate(0, 0, -i%30))
			}
			request := &conv.Request{Items: userAsks("<environment_context><cwd>/home/someone/code/project-1/src</cwd></environment_context>")}
			for i := range size.items {
				request.Items = append(request.Items, conv.UserSays(conv.Say(fmt.Sprintf("%d%1500s", i, ""))))
			}
			b.ReportAllocs()
			for b.Loop() {
				x := server.newExchange(config, record.Turn)
				x.header, x.request, x.caller = http.Header{}, request, route.Caller{Role: record.Turn, IsCodex: true, Thread: "one"}
				forPlan, forAttempt := x.door.renewPermit(b.Context(), config), x.door.renewPermit(b.Context(), config)
				if forPlan != nil || forAttempt != nil || !x.door.permit.IsConfined() {
					b.Fatal("the request was not placed")
				}
				confine.Apply(new(*request), x.door.permit, x.journal.Note)
			}
		})
	}
}
