// Package route decides which models may serve a request, and in what order. It
// is pure: the same rules and facts always give the same plan.
package route

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

// Rules are the user's settings that bear on routing.
type Rules struct {
	Catalog         *catalog.Catalog
	AutoReviewModel string
}

// Facts is what is known about one request.
type Facts struct {
	Slug string
	Role record.Kind
	// Tokens estimates the length of the prompt.
	Tokens    int
	HasImages bool
	// ParentModel is the slug that last served the thread that asks for a review.
	ParentModel string
	// Resting holds the slugs that have failed lately.
	Resting map[string]bool
}

// Plan says where a request may go.
type Plan struct {
	// Primary is the model that the request's slug means.
	Primary *catalog.Model
	// Models holds the primary and its usable fallbacks, in the order in which to try them.
	Models []*catalog.Model
	// TooSmall holds the fallbacks that the thread does not fit.
	TooSmall []*catalog.Model
	Role     record.Kind
	Notes    []string
}

var errNoReviewer = errors.New("it is not known which model should review this action, as Patchbay has not seen the thread that asks. Choose one with `patchbay set auto_review_model GATEWAY/MODEL`")

// Make returns the plan for a request, or the reason why it can go nowhere.
func Make(rules Rules, facts Facts) (Plan, error) {
	plan := Plan{Role: facts.Role}
	if err := plan.choosePrimary(rules, facts); err != nil {
		return Plan{}, err
	}
	plan.Models = []*catalog.Model{plan.Primary}
	// Patchbay's own requests are about one model, so no other may answer for it.
	if facts.Role != record.Check && facts.Role != record.Vision {
		plan.addFallbacks(rules, facts)
	}
	var ready, resting []*catalog.Model
	for _, model := range plan.Models {
		if facts.Resting[model.Slug] {
			resting = append(resting, model)
		} else {
			ready = append(ready, model)
		}
	}
	plan.Models = append(ready, resting...)
	return plan, nil
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) choosePrimary(rules Rules, facts Facts) error {
	slug := facts.Slug
	if slug == catalog.ReviewSlug {
		slug = cmp.Or(rules.AutoReviewModel, facts.ParentModel)
		if slug == "" {
			return errNoReviewer
		}
		p.note("%s went to %s", catalog.ReviewSlug, slug)
	}
	model, isStandIn, err := rules.Catalog.Resolve(slug)
	if err != nil {
		return err
	}
	p.Primary = model
	if isStandIn {
		p.note("Codex's background model %s went to the active model, %s", slug, model.Slug)
		if p.Role == record.Turn || p.Role == record.SubAgent {
			p.Role = record.Background
		}
	}
	return nil
}

func (p *Plan) addFallbacks(rules Rules, facts Facts) {
	for _, slug := range p.Primary.Fallback {
		model, _, err := rules.Catalog.Resolve(slug)
		switch {
		case err != nil:
			p.note("skipped a fallback: %v", err)
		case slices.ContainsFunc(p.Models, func(m *catalog.Model) bool { return m.Slug == model.Slug }):
		case !fits(model, facts.Tokens):
			p.TooSmall = append(p.TooSmall, model)
		case facts.Role == record.Compaction && facts.HasImages && p.Primary.SeesImages() && !model.SeesImages():
			// A summary replaces the history for good, so its writer must see all that the primary would.
		default:
			p.Models = append(p.Models, model)
		}
	}
}

// fits leaves a twentieth of the window for the answer. A model whose window is unknown gets its chance.
func fits(model *catalog.Model, tokens int) bool {
	window, known := model.Window()
	return !known || tokens <= window-window/20
}
