package store

import (
	"slices"
	"time"

	"patchbay/app/settings"
	"patchbay/app/usage"
	"patchbay/app/whereabouts"
	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/project"
)

// projectModels returns the slugs that projects name.
func projectModels(s *settings.Settings) (slugs []string) {
	for _, p := range s.Projects {
		slugs = append(slugs, p.Model)
		if g := s.Find(p.Use); g != nil && g.Model != "" {
			slugs = append(slugs, g.Slug(g.Model))
		}
	}
	return slugs
}

// ModelOfGateway returns the model that serves when a gateway is chosen, or nil if it has none yet.
func (s *State) ModelOfGateway(name string) *catalog.Model {
	if g := s.Settings.Find(name); g != nil && g.Model != "" {
		return s.Catalog.Find(g.Slug(g.Model))
	}
	models := s.ModelsOf(name)
	if i := slices.IndexFunc(models, (*catalog.Model).Visible); i >= 0 {
		return models[i]
	}
	return nil
}

// ModelOfProject returns the model that serves a project now, or nil if its gateway is gone.
func (s *State) ModelOfProject(p *settings.Project) *catalog.Model {
	if m := s.ModelOfGateway(p.Use); m != nil {
		return m
	}
	return s.Catalog.Find(p.Model)
}

// Rules returns the projects as the proxy takes them. It reads the disk, for the other names of their folders.
func (s *State) Rules() (rules project.Rules) {
	for _, p := range s.Settings.Projects {
		rule := &project.Rule{Place: whereabouts.Locate(p.Folder), Gateways: p.Gateways(), Search: p.AllowSearch}
		if m := s.ModelOfProject(p); m != nil {
			rule.Model = m.Slug
		}
		rules = append(rules, rule)
	}
	return rules
}

// Trails returns the file that says where each thread has worked.
func (st *Store) Trails() *whereabouts.TrailFile {
	return &whereabouts.TrailFile{Path: st.Home.Path("threads.jsonl")}
}

// FoldersWithoutRule returns the folders that threads have worked in lately and no rule covers, the latest first.
func (st *Store) FoldersWithoutRule(state *State, most int) (folders []string, err error) {
	places, err := st.Trails().RecentPlaces(10 * most)
	rules := state.Rules()
	for _, place := range places {
		folder := place.Folder
		if place.Main != "" {
			folder = place.Main // A rule for the repository covers its worktrees.
		}
		if len(folders) < most && len(rules.For([]project.Place{place})) == 0 && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// NewLedger returns a ledger that starts from the usage on disk.
func (st *Store) NewLedger() *budget.Ledger {
	return &budget.Ledger{Past: func(since time.Time) (past []budget.Spending, err error) {
		report, err := usage.Read(st.Home.UsageFolder(), since)
		for _, row := range report.Accounts {
			dollars, _ := row.Cost()
			account := budget.Account{Day: row.Day, Gateway: row.Gateway, Project: row.Project}
			past = append(past, budget.Spending{Account: account, Dollars: dollars, Tokens: row.Tokens.Input + row.Tokens.Output})
		}
		return past, err
	}}
}
