package route

import (
	"errors"
	"fmt"
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/record"
)

var errNoReviewer = errors.New("it is not known which model should review this action, as Patchbay has not seen the thread that asks. Choose one with `patchbay set auto_review_model GATEWAY/MODEL`")

// primary chooses by the request's role. A model that the user named for this very
// request is returned even if its project forbids it, so that the user is told. One
// that comes from a general setting gives way to the next choice.
func (p *planner) primary() (*catalog.Model, error) {
	switch {
	case p.Caller.Job != NoJob:
		return p.forJob()
	case p.Caller.Role == record.Guardian, p.Slug == catalog.ReviewSlug:
		return p.forGuardian()
	case p.Caller.IsSubAgent:
		return p.forSubAgent()
	case p.Caller.Role == record.Compaction:
		return p.forCompaction()
	case p.Caller.Role == record.Review && p.Served != "" && catalog.IsCodexModel(p.Slug):
		return p.besideThread()
	}
	return p.named()
}

// named returns the model that the slug means in a user's turn.
func (p *planner) named() (*catalog.Model, error) {
	switch {
	case p.Slug == catalog.ActiveSlug:
		return p.usual()
	case catalog.IsCodexModel(p.Slug):
		return p.codexModel()
	}
	model, _, err := p.Catalog.Resolve(p.Slug)
	return model, err
}

// usual returns the project's model, or outside any project the active one.
func (p *planner) usual() (*catalog.Model, error) {
	home := p.Permit.Home
	if home == nil {
		model, _, err := p.Catalog.Resolve(catalog.ActiveSlug)
		return model, err
	}
	model, _, err := p.Catalog.Resolve(home.Model)
	if err != nil {
		return nil, fmt.Errorf("project %s has no model, as its gateway was removed. Choose one with `patchbay project edit %s --model GATEWAY/MODEL`", home.Folder, quoted(home.Folder))
	}
	p.plan.ByProject = true
	return model, nil
}

// codexModel finds a gateway that has one of the models that Codex bundles.
func (p *planner) codexModel() (*catalog.Model, error) {
	offering := p.Catalog.Offering(p.Slug)
	allowed := slices.DeleteFunc(slices.Clone(offering), func(m *catalog.Model) bool { return !p.Permit.Allows(m.Gateway) })
	if len(allowed) > 0 {
		atHome := slices.IndexFunc(allowed, func(m *catalog.Model) bool {
			return p.Permit.Home != nil && m.Gateway == gatewayOf(p.Permit.Home.Model)
		})
		model := allowed[max(atHome, 0)]
		p.note("%s went to %s", p.Slug, model.Slug)
		return model, nil
	}
	if p.Catalog.HasStandIn(p.Slug) {
		return p.standIn(p.usual())
	}
	model, _, err := p.Catalog.Resolve(p.Slug)
	return model, err
}

func (p *planner) standIn(model *catalog.Model, err error) (*catalog.Model, error) {
	if err == nil && model.Slug != p.Slug && p.Slug != catalog.ActiveSlug {
		p.note("%s went to %s", p.Slug, model.Slug)
	}
	return model, err
}

func (p *planner) forJob() (*catalog.Model, error) {
	if model := p.ifAllowed(p.BackgroundModel); model != nil {
		p.note("went to the background model, %s", model.Slug)
		return model, nil
	}
	if model := p.ifChosenAndAllowed(); model != nil {
		return model, nil
	}
	return p.besideThread()
}

func (p *planner) forGuardian() (*catalog.Model, error) {
	switch {
	case p.Slug == catalog.ActiveSlug:
		return p.usual()
	case p.Slug == catalog.ReviewSlug:
		if model := p.ifAllowed(p.AutoReviewModel); model != nil {
			return p.standIn(model, nil)
		}
		if p.Served == "" && p.Permit.Home == nil {
			return nil, errNoReviewer
		}
	case !catalog.IsCodexModel(p.Slug):
		model, err := p.named()
		if err != nil || p.Permit.Allows(model.Gateway) {
			return model, err
		}
	}
	return p.besideThread()
}

func (p *planner) forSubAgent() (*catalog.Model, error) {
	isInherited := slices.Contains([]string{catalog.ActiveSlug, p.ParentSlug, p.Served}, p.Slug)
	if isInherited || catalog.IsCodexModel(p.Slug) {
		if model := p.ifAllowed(p.SubagentModel); model != nil {
			p.note("went to the sub-agent model, %s", model.Slug)
			return model, nil
		}
	}
	if catalog.IsCodexModel(p.Slug) {
		return p.besideThread()
	}
	return p.named()
}

// forCompaction allows for Codex compacting with the model that the user has just left.
func (p *planner) forCompaction() (*catalog.Model, error) {
	model, err := p.named()
	if err != nil && catalog.IsCodexModel(p.Slug) || err == nil && !p.Permit.Allows(model.Gateway) {
		return p.besideThread()
	}
	return model, err
}

// besideThread returns a model of the gateway that served the thread that the request is about.
func (p *planner) besideThread() (*catalog.Model, error) {
	model := p.ifAllowed(p.Served)
	if model == nil && p.Served != "" && p.Permit.Home == nil {
		// Its gateway is gone, and the active one has never seen the thread.
		return nil, fmt.Errorf("the thread that this request is about was served by %s, which is gone", p.Served)
	}
	if model == nil {
		var err error
		if model, err = p.usual(); err != nil {
			return nil, err
		}
	}
	if itself := p.Catalog.Find(model.Gateway + "/" + p.Slug); itself != nil && catalog.IsCodexModel(p.Slug) {
		model = itself
	}
	return p.standIn(model, nil)
}

// ifChosenAndAllowed returns the model that the slug names outright, if the request may go there.
func (p *planner) ifChosenAndAllowed() *catalog.Model {
	if gatewayOf(p.Slug) == p.Slug {
		return nil
	}
	return p.ifAllowed(p.Slug)
}

func (p *planner) ifAllowed(slug string) *catalog.Model {
	if slug == "" {
		return nil
	}
	model, _, err := p.Catalog.Resolve(slug)
	if err != nil {
		return nil
	}
	if !p.Permit.Allows(model.Gateway) {
		p.note("passed over %s, which the project does not allow", model.Slug)
		return nil
	}
	return model
}
