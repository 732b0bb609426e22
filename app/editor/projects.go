package editor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"patchbay/app/codexsync"
	"patchbay/app/settings"
	"patchbay/app/whereabouts"
	"patchbay/proxy/project"
)

// AddProject saves the rule for a folder. The model may be given as a gateway alone.
// Unusable values are a *settings.FieldError.
func (e *Editor) AddProject(ctx context.Context, p settings.Project) (Notes, error) {
	folder, err := existingFolder(p.Folder)
	if err != nil {
		return nil, &settings.FieldError{Field: "folder", Err: err}
	}
	p.Folder = folder
	notes, err := e.completeModel(ctx, &p)
	if err != nil {
		return nil, err
	}
	err = e.update(func(s *settings.Settings) error {
		if other, _ := findProject(s, folder); other != nil {
			return &settings.FieldError{Field: "folder", Err: fmt.Errorf("%s has a rule already; edit that one", other.Folder)}
		}
		s.Projects = append(s.Projects, &p)
		return e.checkProject(s, &p, settings.Project{})
	})
	if err != nil {
		return nil, err
	}
	return append(notes, e.noteOldMemories(&p)...), nil
}

// EditProject changes a project, but not its folder.
func (e *Editor) EditProject(ctx context.Context, folder string, edit func(*settings.Project)) (Notes, error) {
	s, err := e.home.Load()
	if err != nil {
		return nil, err
	}
	draft, err := findProject(s, folder)
	if err != nil {
		return nil, err
	}
	// A new model is checked first, as that may take a request, and the settings are locked during an update.
	oldModel := draft.Model
	edit(draft)
	var notes Notes
	if draft.Model != oldModel {
		if notes, err = e.completeModel(ctx, draft); err != nil {
			return nil, err
		}
	}
	return notes, e.update(func(s *settings.Settings) error {
		p, err := findProject(s, folder)
		if err != nil {
			return err
		}
		before := *p
		edit(p)
		p.Folder = before.Folder
		if p.Model != before.Model {
			p.Model, p.Use = draft.Model, ""
		}
		return e.checkProject(s, p, before)
	})
}

// SwitchProject has one of a project's allowed gateways serve it. It never changes what is allowed.
func (e *Editor) SwitchProject(folder, gateway string) error {
	return e.update(func(s *settings.Settings) error {
		p, err := findProject(s, folder)
		if err != nil {
			return err
		}
		before := *p
		p.Use = gateway
		return e.checkProject(s, p, before)
	})
}

// RemoveProject removes a rule, so that the folder's threads follow the enclosing rule or the active model.
func (e *Editor) RemoveProject(folder string) error {
	return e.update(func(s *settings.Settings) error {
		p, err := findProject(s, folder)
		s.Projects = slices.DeleteFunc(s.Projects, func(other *settings.Project) bool { return other == p })
		return err
	})
}

// existingFolder refuses a slip, which would leave the real folder without its rule.
func existingFolder(typed string) (string, error) {
	folder, err := settings.ParseFolder(typed)
	if err != nil || !filepath.IsAbs(folder) {
		return folder, err
	}
	info, err := os.Stat(folder)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("there is no folder %s", folder)
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a folder", folder)
	}
	return folder, err
}

// findProject takes any of the folder's names.
func findProject(s *settings.Settings, typed string) (*settings.Project, error) {
	folder, err := settings.ParseFolder(typed)
	if err != nil {
		return nil, err
	}
	if p := s.FindProject(folder); p != nil {
		return p, nil
	}
	place := whereabouts.Locate(folder)
	var folders []string
	for _, p := range s.Projects {
		other := whereabouts.Locate(p.Folder)
		if project.SamePath(place.RealPath(), other.RealPath()) {
			return p, nil
		}
		folders = append(folders, p.Folder)
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("%s is not a project, and there are none", folder)
	}
	return nil, fmt.Errorf("%s is not a project; the projects are %s", folder, strings.Join(folders, ", "))
}

// completeModel turns a gateway's name into the slug of its chosen model, and checks any other slug.
func (e *Editor) completeModel(ctx context.Context, p *settings.Project) (notes Notes, err error) {
	state := e.store.State()
	switch g := state.Settings.Find(p.Model); {
	case strings.TrimSpace(p.Model) == "":
		err = errors.New("a project needs a model")
	case g == nil:
		notes, err = e.checkSlug(ctx, p.Model)
	case state.ModelOfGateway(g.Name) == nil:
		err = fmt.Errorf("%s has listed no model; name one, as %s", g.Name, g.Slug("MODEL"))
	default:
		p.Model = state.ModelOfGateway(g.Name).Slug
	}
	if err != nil {
		return nil, &settings.FieldError{Field: "model", Err: err}
	}
	return notes, nil
}

// checkProject is stricter than the settings file, as there is someone to tell.
func (e *Editor) checkProject(s *settings.Settings, p *settings.Project, before settings.Project) error {
	use := p.Use
	if err := s.Validate(); err != nil {
		return err
	}
	for _, name := range p.Allow {
		if _, err := s.Gateway(name); err != nil && name != project.AnyGateway && !slices.Contains(before.Allow, name) {
			return &settings.FieldError{Field: "allow", Err: err}
		}
	}
	if use != "" && use != before.Use {
		g, err := s.Gateway(use)
		if err == nil && !p.Allows(g.Name) {
			err = fmt.Errorf("project %s does not allow %s", p.Folder, g.Name)
		}
		if err != nil {
			return &settings.FieldError{Field: "use", Err: err}
		}
	}
	if p.Budget == before.Budget && p.Model == before.Model && p.Use == before.Use {
		return nil
	}
	state := e.store.StateOf(s)
	return checkPrices(p.Budget, state.ModelOfProject(p))
}

// noteOldMemories says what follows if Codex made memories of a folder before it was confined.
func (e *Editor) noteOldMemories(p *settings.Project) (notes Notes) {
	codex, err := codexsync.Config(e.home)
	if err != nil {
		return nil
	}
	rule := project.Rules{{Place: whereabouts.Locate(p.Folder), Gateways: p.Gateways()}}
	memory := whereabouts.CodexMemory{CodexHome: codex.CodexHome}
	if rule.For(memory.Sources()).Confine() {
		notes.add("Codex's memory already tells of this project, so threads elsewhere go without it until you reset it with /memories in Codex.")
	}
	return notes
}
