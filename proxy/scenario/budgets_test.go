package scenario

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"patchbay/proxy"
	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/proxytest"
)

// limit sets the one budget. Each of the office's answers takes 1,000 tokens.
func (o *office) limit(b budget.Budget, typed string) {
	var err error
	if b.Limit, err = budget.Parse(typed); err != nil {
		o.t.Fatal(err)
	}
	o.change(func(c *proxy.Config) { c.Budgets = []budget.Budget{b} })
}

func TestEachKindOfBudgetStopsATurnAndSaysHowToRaiseIt(t *testing.T) {
	for command, b := range map[string]budget.Budget{
		"patchbay set budget": {}, "patchbay gateway edit work --budget": {Gateway: "work"}, "patchbay project edit /work --budget": {Project: "/work"},
	} {
		o := newOffice(t, chatWire, nil)
		o.limit(b, "10k tokens/month")
		notices := ""
		for range 10 {
			o.wantServed("within the budget", turnIn("w", "/work/src", "hi"), "work")
			notices += o.journal.notes()
		}
		wantEqual(t, "notices", fmt.Sprint(strings.Count(notices, "is spent"), strings.Count(notices, "80% of")), "1 1")
		o.wantRefused("past it", turnIn("w", "/work/src", "hi"), "10k tokens/month", command+` "20k tokens/month"`)
		wantEqual(t, "a thread elsewhere is served", o.send(turnIn("h", "/free", "hi")).Status == "completed", b.Gateway+b.Project != "")
		o.limit(b, "20k tokens/month")
		o.wantServed("once it is raised", turnIn("w", "/work/src", "hi"), "work")
	}
}

func TestDollarsNeverTakeAnUnpricedModelForFree(t *testing.T) {
	o := newOffice(t, chatWire, nil)
	o.edits["home/coder"] = catalog.Edits{"input_price": "1000", "output_price": "1000", "fallback": "work/coder,spare/coder"}
	o.edits["spare/coder"] = catalog.Edits{"input_price": "0", "output_price": "0"}
	o.limit(budget.Budget{}, "2/month")
	for _, gateway := range []string{"home", "home", "spare", "spare"} {
		o.wantServed("a turn", turnIn("h", "/free", "hi"), gateway)
	}
	wantEqual(t, "stands in for", o.journal.last().FallbackFor, "home/coder")
	o.wantRefused("the unpriced model", turnIn("w", "/work", "hi"), "work/coder has no price", "input_price")
}

func TestABudgetHoldsWithinOneRequest(t *testing.T) {
	o := newOffice(t, chatWire, func(string, *proxytest.Request) *proxytest.Reply {
		return &proxytest.Reply{Calls: []proxytest.Call{searching}, Usage: &proxytest.Usage{Input: 900, Output: 100}}
	})
	o.limit(budget.Budget{}, "2k tokens/month")
	req := turnIn("h", "/free", "hi")
	req.Tools = []byte("[" + searchTool + "]")
	wantIn(t, "error", o.send(req).Error.Message, "is spent")
	wantEqual(t, "requests and searches", fmt.Sprint(o.sent(), len(o.search.Queries())), "2 1")
}

func TestABudgetHoldsAcrossParallelAgents(t *testing.T) {
	const agents, affordable = 6, 20
	o := newOffice(t, chatWire, nil)
	o.limit(budget.Budget{Project: "/work"}, "20k tokens/month")
	var all sync.WaitGroup
	for agent := range agents {
		all.Go(func() {
			for range affordable {
				o.send(turnIn(fmt.Sprint(agent), "/work", "hi").childOf("parent", "collab_spawn"))
			}
		})
	}
	all.Wait()
	if sent := o.sent(); sent < affordable || sent >= affordable+agents {
		t.Errorf("%d requests were sent", sent)
	}
}
