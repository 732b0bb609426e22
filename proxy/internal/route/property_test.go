package route

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

// chance makes settings and requests at random.
type chance struct{ *rand.Rand }

var (
	someGateways = []string{"a", "b", "c", "d"}
	someFolders  = []string{"/p", "/p/deep", "/p/deep/er", "/pq", "/q", "/free"}
)

func pick[T any](c chance, among ...T) T { return among[c.IntN(len(among))] }

func some[T any](c chance, among []T) []T {
	return slices.DeleteFunc(slices.Clone(among), func(T) bool { return c.IntN(3) > 0 })
}

func (c chance) model() string { return pick(c, someGateways...) + pick(c, "/x", "/y") }

func (c chance) slug() string {
	return pick(c, c.model(), c.model(), catalog.ActiveSlug, catalog.ActiveSlug, "gpt-6-sol", "gpt-6-luna", catalog.ReviewSlug, "gone/x")
}

func (c chance) rules() Rules {
	input := catalog.Input{Active: c.model(), ShowCodexModels: c.IntN(2) == 0}
	for _, name := range someGateways {
		edits := map[string]catalog.Edits{
			"x": {"fallback": c.slug() + "," + c.slug(), "input_price": pick(c, "0", "1"), "output_price": "0"}, "y": {"fallback": c.model()},
		}
		if c.IntN(3) == 0 {
			edits["gpt-6-sol"] = nil
		}
		input.Sources = append(input.Sources, catalog.Source{Gateway: &gateway.Gateway{Name: name, URL: "https://" + name + ".example/v1"}, Edits: edits})
	}
	return Rules{Catalog: catalog.Build(input), AutoReviewModel: pick(c, "", c.model()), SubagentModel: pick(c, "", c.model()), BackgroundModel: pick(c, "", c.model())}
}

func (c chance) projects() (rules project.Rules) {
	for _, folder := range some(c, someFolders[:5]) {
		rule := &project.Rule{Place: project.Place{Folder: folder}, Gateways: some(c, someGateways)}
		if c.IntN(8) > 0 { // Otherwise its gateway was removed.
			rule.Model = c.model()
			rule.Gateways = append(rule.Gateways, gatewayOf(rule.Model))
		}
		rules = append(rules, rule)
	}
	return rules
}

func (c chance) caller() Caller {
	return pick(c,
		Caller{Role: record.Turn}, Caller{Role: record.Compaction}, Caller{Role: record.Vision}, Caller{Role: record.Guardian, IsChild: true},
		Caller{Role: record.Review, IsChild: true}, Caller{Role: record.SubAgent, IsChild: true, IsSubAgent: true},
		Caller{Role: record.Title, Job: TitleJob}, Caller{Role: record.Background, Job: pick(c, RecapJob, MemoryExtraction, MemoryMerge, OtherJob)})
}

// forbids works out, without the router's own code, whether the deepest rule of any of a thread's folders forbids a gateway.
func forbids(rules project.Rules, places []project.Place, gateway string) bool {
	for _, place := range places {
		var deepest *project.Rule
		for _, rule := range rules {
			if strings.HasPrefix(place.Folder+"/", rule.Folder+"/") && (deepest == nil || len(rule.Folder) > len(deepest.Folder)) {
				deepest = rule
			}
		}
		if deepest != nil && !slices.Contains(deepest.Gateways, gateway) {
			return true
		}
	}
	return false
}

// trial is one request under one set of projects and budgets.
type trial struct {
	projects project.Rules
	where    Whereabouts
	spent    budget.Standing // a budget that has run out
	facts    Facts
}

func (c chance) trial() trial {
	r := trial{projects: c.projects(), where: Whereabouts{Unknown: pick(c, "", "", "", "", "", "it did not say")}}
	for range c.IntN(3) {
		r.where.Places = append(r.where.Places, project.Place{Folder: pick(c, someFolders...) + pick(c, "", "/src")})
	}
	r.spent = budget.Standing{Budget: budget.Budget{Gateway: pick(c, "a", "none"), Limit: budget.Limit{Amount: 1, InTokens: c.IntN(2) == 0, Period: budget.Day}}, Spent: 1}
	r.facts = Facts{
		Slug: c.slug(), Caller: c.caller(), Permit: NewPermit(r.projects, r.where).WithBudgets([]budget.Standing{r.spent}),
		Served: pick(c, "", c.model(), "gone/x"), ParentSlug: c.slug(), Resting: map[string]bool{c.model(): true},
	}
	return r
}

// fault says why the request should not have been planned for a model, or nothing.
func (r trial) fault(model *catalog.Model) string {
	switch {
	case forbids(r.projects, r.where.Places, model.Gateway):
		return "its project forbids that"
	case r.where.Unknown != "" && len(r.projects) > 0:
		return "it was not placed"
	case r.spent.Gateway == model.Gateway && (r.spent.Limit.InTokens || !model.Prices.AreZero()):
		return "the budget is spent"
	case r.facts.Permit.Check(model) != nil:
		return "the door would turn it back for ever"
	}
	return ""
}

func (r trial) check(t *testing.T, rules Rules) Plan {
	plan, err := Make(rules, r.facts)
	for _, model := range plan.Models {
		if fault := r.fault(model); fault != "" {
			t.Fatalf("%+v may go to %s, but %s", r.facts, model.Slug, fault)
		}
	}
	if again, _ := Make(rules, r.facts); !reflect.DeepEqual(again.Notes, plan.Notes) || len(again.Models) != len(plan.Models) {
		t.Fatalf("%+v gave two plans", r.facts)
	}
	if err == nil && len(plan.Models) == 0 && plan.OverBudget == nil {
		t.Fatalf("%+v gave an empty plan with no reason", r.facts)
	}
	return plan
}

func TestNoPlanLeavesItsProjectOrItsBudget(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(100) {
		c := chance{rand.New(rand.NewPCG(seed, 18))}
		rules := c.rules()
		for range 200 {
			r := c.trial()
			plan := r.check(t, rules)
			outcomes[fmt.Sprint("confined ", r.facts.Permit.IsConfined(), ", served ", len(plan.Models) > 0)]++
		}
	}
	for _, outcome := range []string{"confined true, served true", "confined true, served false", "confined false, served true"} {
		if outcomes[outcome] < 1000 {
			t.Errorf("too few requests were %s: %v", outcome, outcomes)
		}
	}
}
