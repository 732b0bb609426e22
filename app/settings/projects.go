package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"patchbay/proxy/budget"
	"patchbay/proxy/catalog"
	"patchbay/proxy/project"
)

// Project is the rule for the threads that work in one folder.
type Project struct {
	Folder string `toml:"folder"`
	// Model is a slug. It is empty once its gateway has been removed, and the project stays confined.
	Model string `toml:"model"`
	// Allow names the gateways beside the model's that may get the project's threads.
	Allow       []string `toml:"allow,omitempty"`
	AllowSearch bool     `toml:"allow_search,omitempty"`
	// Use names the allowed gateway that the project is switched to. When it is empty, Model serves.
	Use    string `toml:"use,omitempty"`
	Budget string `toml:"budget,omitempty"`
}

// OwnGateway returns the name of the gateway of the project's model, or "".
func (p *Project) OwnGateway() string {
	name, _, _ := strings.Cut(p.Model, "/")
	return name
}

// Gateways names every gateway that may get the project's threads, its own first.
func (p *Project) Gateways() (names []string) {
	for _, name := range append([]string{p.OwnGateway()}, p.Allow...) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Allows reports whether a gateway may get the project's threads.
func (p *Project) Allows(gateway string) bool {
	return (&project.Rule{Gateways: p.Gateways()}).Allows(gateway)
}

// FindProject returns the project with that folder, in any spelling, or nil.
func (s *Settings) FindProject(folder string) *Project {
	i := slices.IndexFunc(s.Projects, func(p *Project) bool { return project.SamePath(p.Folder, folder) })
	if i < 0 {
		return nil
	}
	return s.Projects[i]
}

// ParseFolder takes an absolute path as people paste it: in quotes, starting with ~ or ending in /*.
func ParseFolder(typed string) (string, error) {
	folder := strings.TrimSpace(typed)
	if len(folder) > 1 && folder[0] == folder[len(folder)-1] && strings.ContainsRune(`"'`, rune(folder[0])) {
		folder = folder[1 : len(folder)-1]
	}
	// A terminal escapes the spaces of a folder that is dragged into it. On Windows the backslash ends a name.
	if strings.HasPrefix(folder, "/") || strings.HasPrefix(folder, "~/") {
		folder = strings.ReplaceAll(folder, `\ `, " ")
	}
	// A rule covers all that is in its folder. Taken for a name, the stars would make it cover nothing.
	if parent := strings.TrimRight(folder, "*"); strings.HasSuffix(parent, "/") || strings.HasSuffix(parent, `\`) {
		folder = parent
	}
	if folder == "~" || strings.HasPrefix(folder, "~/") || strings.HasPrefix(folder, `~\`) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		folder = filepath.Join(home, folder[1:])
	}
	switch {
	case folder == "":
		return "", errors.New("a project needs a folder")
	case !printable(folder):
		return "", errors.New("a folder's path cannot hold control characters")
	case filepath.IsAbs(folder):
		return filepath.Clean(folder), nil
	case project.IsAbsolute(folder):
		return folder, nil // It is a path of another system, such as WSL.
	}
	return "", fmt.Errorf("%q is not a full path", folder)
}

// validateProjects accepts the name of a gateway that does not exist. To refuse the
// file would leave the last good settings in use, and those may lack the rule.
func (s *Settings) validateProjects() error {
	hasRule := map[string]bool{}
	for _, p := range s.Projects {
		folder, err := ParseFolder(p.Folder)
		if err != nil {
			return p.fault("folder", err)
		}
		p.Folder = folder
		if hasRule[project.Key(folder)] {
			return p.fault("folder", errors.New("it has a rule already"))
		}
		hasRule[project.Key(folder)] = true
		if p.Budget, err = parseBudget(p.Budget); err != nil {
			return p.fault("budget", err)
		}
		if p.Model, err = s.parseProjectModel(p.Model); err != nil {
			return p.fault("model", err)
		}
		p.Allow, p.Use = s.parseGatewayNames(p.Allow), s.spelling(p.Use)
		if s.Find(p.Use) == nil || !p.Allows(p.Use) || p.Use == p.OwnGateway() {
			p.Use = ""
		}
	}
	return nil
}

func (p *Project) fault(field string, err error) error {
	return &FieldError{Project: p.Folder, Field: field, Err: err}
}

func (s *Settings) parseProjectModel(slug string) (string, error) {
	if strings.TrimSpace(slug) == "" {
		return "", nil
	}
	name, id, _ := strings.Cut(slug, "/")
	id = strings.TrimSpace(id)
	if id == "" {
		return "", fmt.Errorf("%q is not of the form GATEWAY/MODEL", slug)
	}
	return s.spelling(name) + "/" + id, catalog.CheckID(id)
}

func (s *Settings) parseGatewayNames(typed []string) (names []string) {
	for _, name := range typed {
		if name = s.spelling(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// spelling returns a gateway's name as the gateway spells it now.
func (s *Settings) spelling(name string) string {
	if g := s.Find(name); g != nil {
		return g.Name
	}
	if g := s.FindFormer(name); g != nil {
		return g.Name
	}
	return strings.TrimSpace(name)
}

// redirectProjects is Redirect for projects. One that loses its gateway allows less than before, and never more.
func (s *Settings) redirectProjects(from, to string) {
	for _, p := range s.Projects {
		if p.OwnGateway() == from && to == "" {
			p.Model = ""
		} else if p.OwnGateway() == from {
			p.Model = to + strings.TrimPrefix(p.Model, from)
		}
		if p.Use == from {
			p.Use = to
		}
		if i := slices.Index(p.Allow, from); i >= 0 {
			p.Allow[i] = to // Validate drops an empty name.
		}
	}
}

func parseBudget(typed string) (string, error) {
	limit, err := budget.Parse(typed)
	return limit.String(), err
}

// Budgets returns every budget: the overall one, then the gateways' and the projects'.
func (s *Settings) Budgets() (budgets []budget.Budget) {
	add := func(b budget.Budget, limit string) {
		if b.Limit, _ = budget.Parse(limit); !b.Limit.IsZero() { // Validate has read it.
			budgets = append(budgets, b)
		}
	}
	add(budget.Budget{}, s.Budget)
	for _, g := range s.Gateways {
		add(budget.Budget{Gateway: g.Name, FormerNames: g.FormerNames}, g.Budget)
	}
	for _, p := range s.Projects {
		add(budget.Budget{Project: p.Folder}, p.Budget)
	}
	return budgets
}
