// Package route decides which models may serve a request, and in what order. It
// is pure: the same rules and facts always give the same plan.
package route

import (
	"fmt"
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// Rules are the user's settings that bear on routing.
type Rules struct {
	Catalog *catalog.Catalog
	// These are slugs, or empty.
	AutoReviewModel, SubagentModel, BackgroundModel string
}

// Facts is what is known about one request.
type Facts struct {
	Slug   string
	Caller Caller
	Permit Permit
	// Tokens estimates the length of the prompt.
	Tokens    int
	HasImages bool
	// Served is the slug that last served the thread that the request is about:
	// a child's parent, the thread that a job describes, or else its own.
	Served string
	// ParentSlug is the slug that a child's parent last asked for, which the child inherits.
	ParentSlug string
	// Resting holds the slugs that have failed lately.
	Resting map[string]bool
}

// Plan says where a request may go.
type Plan struct {
	// Primary is the model that the request's slug means.
	Primary *catalog.Model
	// ByProject is set if the primary is the model of the request's project.
	ByProject bool
	// Models holds the primary and its usable fallbacks, in the order in which to try them.
	Models []*catalog.Model
	// OverBudget says why the primary is not among Models, if it is not. Models may then be empty.
	OverBudget *conv.Error
	// TooSmall holds the fallbacks that the thread does not fit.
	TooSmall []*catalog.Model
	Notes    []string
}

// Make returns the plan for a request, or the reason why it can go nowhere.
func Make(rules Rules, facts Facts) (Plan, error) {
	if failure := facts.Permit.checkPlaced(); failure != nil {
		return Plan{}, failure
	}
	p := planner{Rules: rules, Facts: facts}
	primary, err := p.primary()
	if err != nil {
		return Plan{}, err
	}
	if failure := facts.Permit.checkRules(primary); failure != nil {
		return Plan{}, failure
	}
	p.plan.Primary, p.plan.OverBudget = primary, facts.Permit.Check(primary)
	if p.plan.OverBudget == nil {
		p.plan.Models = []*catalog.Model{primary}
	} else {
		p.note("%v", p.plan.OverBudget)
	}
	// Patchbay's own requests are about one model, so no other may answer for it.
	if role := facts.Caller.Role; role != record.Check && role != record.Vision {
		p.addFallbacks()
	}
	var ready, resting []*catalog.Model
	for _, model := range p.plan.Models {
		if facts.Resting[model.Slug] {
			resting = append(resting, model)
		} else {
			ready = append(ready, model)
		}
	}
	p.plan.Models = append(ready, resting...)
	return p.plan, nil
}

// planner makes one plan.
type planner struct {
	Rules
	Facts
	plan Plan
}

func (p *planner) note(format string, args ...any) {
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(format, args...))
}

func (p *planner) addFallbacks() {
	primary := p.plan.Primary
	for _, slug := range primary.Fallback {
		model, _, err := p.Catalog.Resolve(slug)
		switch {
		case err != nil:
			p.note("skipped a fallback: %v", err)
		case model.Slug == primary.Slug, slices.ContainsFunc(p.plan.Models, func(m *catalog.Model) bool { return m.Slug == model.Slug }):
		case !p.Permit.Allows(model.Gateway):
			p.note("skipped the fallback %s, which the project does not allow", model.Slug)
		case p.Permit.Check(model) != nil:
			p.note("skipped the fallback %s, which a budget does not allow", model.Slug)
		case !fits(model, p.Tokens):
			p.plan.TooSmall = append(p.plan.TooSmall, model)
		case p.Caller.Role == record.Compaction && p.HasImages && primary.SeesImages() && !model.SeesImages():
			// A summary replaces the history for good, so its writer must see all that the primary would.
		default:
			p.plan.Models = append(p.plan.Models, model)
		}
	}
}

// fits leaves a twentieth of the window for the answer. A model whose window is unknown gets its chance.
func fits(model *catalog.Model, tokens int) bool {
	window, known := model.Window()
	return !known || tokens <= window-window/20
}
