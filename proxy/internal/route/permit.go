package route

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/project"
	"patchbay/proxy/record"
)

// Whereabouts says whose code a request may hold. It does not depend on the rules, which may change while the request waits.
type Whereabouts struct {
	// Places are the folders that its thread has worked in, the present one last.
	Places []project.Place
	// Remembers are the confined folders from which the memory that Codex has put in it was made.
	Remembers []project.Place
	// Unknown says why the request could be any project's. It is empty if the request is placed.
	Unknown string
}

// Permit says where one request may go at one moment.
type Permit struct {
	// Home is the project whose model serves the request, or nil.
	Home *project.Rule
	// Folder is what the request's use is counted under: its project's, or else its thread's.
	Folder string
	// WithholdsMemory is set if Codex's memory tells of a confined project that the thread is not in.
	WithholdsMemory bool

	holding   project.Rules
	unplaced  string // why the request may go nowhere
	standings []budget.Standing
}

// NewPermit applies the user's rules to a request.
func NewPermit(rules project.Rules, where Whereabouts) Permit {
	p := Permit{holding: rules.For(where.Places)}
	if rules.Confine() {
		p.unplaced = where.Unknown
	}
	if len(p.holding) > 0 {
		usable := slices.IndexFunc(p.holding, func(rule *project.Rule) bool { return p.forbidding(gatewayOf(rule.Model)) == nil })
		p.Home = p.holding[max(usable, 0)]
		p.Folder = p.Home.Folder
	} else if len(where.Places) > 0 {
		p.Folder = where.Places[len(where.Places)-1].Folder
	}
	p.WithholdsMemory = slices.ContainsFunc(rules.For(where.Remembers), func(rule *project.Rule) bool {
		return rule.Confines() && !slices.Contains(p.holding, rule)
	})
	return p
}

// WithBudgets returns the permit as it is under budgets that are spent so far.
func (p Permit) WithBudgets(standings []budget.Standing) Permit {
	p.standings = standings
	return p
}

func gatewayOf(slug string) string {
	name, _, _ := strings.Cut(slug, "/")
	return name
}

// Confining returns the rules that confine the request.
func (p Permit) Confining() project.Rules {
	return slices.DeleteFunc(slices.Clone(p.holding), func(rule *project.Rule) bool { return !rule.Confines() })
}

// IsConfined reports whether a rule keeps the request from anywhere.
func (p Permit) IsConfined() bool { return p.unplaced != "" || p.holding.Confine() }

// Allows reports whether the rules let the request go to a gateway.
func (p Permit) Allows(gateway string) bool { return p.unplaced == "" && p.forbidding(gateway) == nil }

// AllowsSearch reports whether the rules let the request's words go to a search service, Patchbay's or a gateway's.
func (p Permit) AllowsSearch() bool {
	return p.unplaced == "" && !slices.ContainsFunc(p.holding, func(rule *project.Rule) bool { return !rule.AllowsSearch() })
}

func (p Permit) forbidding(gateway string) *project.Rule {
	if i := slices.IndexFunc(p.holding, func(rule *project.Rule) bool { return !rule.Allows(gateway) }); i >= 0 {
		return p.holding[i]
	}
	return nil
}

// Check returns why the request may not go to a model now, or nil if it may.
func (p Permit) Check(model *catalog.Model) *conv.Error {
	if failure := p.checkRules(model); failure != nil {
		return failure
	}
	return p.checkBudgets(model)
}

// CheckSearch is Check for a search that a model asks for.
func (p Permit) CheckSearch(asking *catalog.Model) *conv.Error {
	for _, rule := range p.holding {
		if !rule.AllowsSearch() {
			return refusal("project %s may not search the web. To let it, run `patchbay project edit %s --allow-search`.", rule.Folder, quoted(rule.Folder))
		}
	}
	return p.Check(asking)
}

func (p Permit) checkPlaced() *conv.Error {
	if p.unplaced == "" {
		return nil
	}
	return refusal("this request could belong to a confined project (see `patchbay project list`), so it was sent nowhere: %s.", p.unplaced)
}

func (p Permit) checkRules(model *catalog.Model) *conv.Error {
	rule := p.forbidding(model.Gateway)
	if rule == nil {
		return p.checkPlaced()
	}
	wayOut := "Choose the model " + catalog.ActiveSlug + " with /model"
	if p.forbidding(gatewayOf(p.Home.Model)) != nil {
		wayOut = "Start a new thread"
	}
	allow := strings.Join(append(slices.Clone(rule.Gateways), model.Gateway), ",")
	return refusal("this thread has worked in project %s, which is confined to %s, so it was not sent to %s. %s, or run `patchbay project edit %s --allow %s`.",
		rule.Folder, listOf(rule.Gateways), model.Slug, wayOut, quoted(rule.Folder), quoted(allow))
}

func listOf(gateways []string) string {
	if len(gateways) == 0 {
		return "a gateway that was removed"
	}
	return strings.Join(gateways, ", ")
}

func (p Permit) checkBudgets(model *catalog.Model) *conv.Error {
	_, isPriced := model.Prices.Cost(record.Usage{})
	for _, standing := range p.standings {
		inDollars := standing.Limit.InDollars()
		switch {
		case !standing.Covers(model.Gateway, p.Folder):
		case inDollars && !isPriced:
			return overBudget("%s has no price, so it cannot be held to %s. Give it one with `patchbay model set %s input_price DOLLARS` and output_price, or count tokens with `%s`.",
				model.Slug, standing.Name(), quoted(model.Slug), commandToSet(standing.Budget, `"2M tokens/day"`))
		case standing.IsSpent() && (!inDollars || !model.Prices.AreZero()):
			higher := standing.Limit
			higher.Amount *= float64(max(int(standing.Share())+1, 2))
			return overBudget("%s is spent. It starts again next %s; to raise it now, run `%s`.",
				standing.Name(), standing.Limit.Period, commandToSet(standing.Budget, quoted(higher.String())))
		}
	}
	return nil
}

func commandToSet(b budget.Budget, limit string) string {
	switch {
	case b.Gateway != "":
		return "patchbay gateway edit " + quoted(b.Gateway) + " --budget " + limit
	case b.Project != "":
		return "patchbay project edit " + quoted(b.Project) + " --budget " + limit
	}
	return "patchbay set budget " + limit
}

// quoted makes a word one argument of a command that the user may paste.
func quoted(word string) string {
	switch {
	case strings.ContainsAny(word, "$`\"!"):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	case strings.ContainsAny(word, " \\'&;|<>()*?#[]{}~"):
		return `"` + word + `"`
	}
	return word
}

func refusal(format string, args ...any) *conv.Error {
	message := conv.Clip(fmt.Sprintf(format, args...), conv.LongestMessage)
	return &conv.Error{Fault: record.BadRequest, Status: http.StatusBadRequest, Message: "Patchbay: " + message}
}

// overBudget is a spent quota whose message Codex shows, and does not try again.
func overBudget(format string, args ...any) *conv.Error {
	return &conv.Error{Fault: record.Quota, Message: refusal(format, args...).Message, Final: true}
}
