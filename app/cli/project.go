package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/usage"
	"patchbay/proxy/budget"
	"patchbay/proxy/project"
)

func projectCommand(e *env) *cobra.Command {
	cmd := parent("project", "Say where each folder's code may go",
		projectAddCommand(e), projectListCommand(e), projectEditCommand(e), projectRemoveCommand(e))
	cmd.Aliases = []string{"projects"}
	return cmd
}

func projectAddCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add FOLDER --model SLUG", Short: "Give a folder its own model, and confine it to that gateway", Args: takes(1, 1),
		Long: `Give the threads that work in a folder their own model. Nothing of them reaches any
other gateway, or a web search, unless you allow it. Subfolders, symlinks and git
worktrees count, and the deepest rule wins.`,
		Example: `  patchbay project add ~/work --model office/large --allow ollama --budget 5/day
  patchbay project add . --model openrouter --allow '*'`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	edit := addProjectFlags(e, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p := settings.Project{Folder: fullPath(args[0])}
		edit(&p)
		if p.Model == "" {
			return errors.New("give the project's model with --model GATEWAY/MODEL; `patchbay model list` shows the models")
		}
		notes, err := e.app.Editor.AddProject(cmd.Context(), p)
		return done(cmd, notes, err, "Added %s%s", p.Folder, e.describeProject(p.Folder))
	}
	return cmd
}

func projectEditCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "edit FOLDER", Short: "Change a project's model, gateways or budget", Args: takes(1, 1), ValidArgsFunction: e.completing(projectFolders),
		Long: "Change what the options name, and nothing else. --allow replaces the list, and an empty value clears it.",
		Example: `  patchbay project edit ~/work --allow ollama --allow-search
  patchbay project edit ~/work --use ollama`,
	}
	edit := addProjectFlags(e, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !anyOption(cmd) {
			return errors.New("nothing to change; see `patchbay project edit --help`")
		}
		folder := fullPath(args[0])
		notes, err := e.app.Editor.EditProject(cmd.Context(), folder, edit)
		return done(cmd, notes, err, "Changed %s%s", folder, e.describeProject(folder))
	}
	return cmd
}

func projectRemoveCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "remove FOLDER", Aliases: []string{"rm", "delete"}, Short: "Remove a folder's rule, so that its threads may go anywhere",
		Args: takes(1, 1), ValidArgsFunction: e.completing(projectFolders),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := fullPath(args[0])
			return done(cmd, nil, e.app.Editor.RemoveProject(folder), "Removed the rule for %s.", folder)
		},
	}
}

// addProjectFlags returns what the given options change in a project.
func addProjectFlags(e *env, cmd *cobra.Command) (edit func(*settings.Project)) {
	set := cmd.Flags()
	set.SortFlags = false
	model := set.String("model", "", "the project's model, as a `SLUG` or a gateway's name")
	allow := set.StringSlice("allow", nil, "other `GATEWAYS` that may get its threads, with commas between; '*' for any")
	search := set.Bool("allow-search", false, "let its threads search the web")
	use := set.String("use", "", "allowed `GATEWAY` that serves it for now, as the tray's switch chooses")
	limit := set.String("budget", "", budgetHelp)
	for name, values := range map[string]offer{"model": gatewaysAndModels, "allow": gatewayNames, "use": gatewayNames} {
		_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return e.completing(values)(cmd, nil, typed)
		})
	}
	return func(p *settings.Project) {
		for name, change := range map[string]func(){
			"model": func() { p.Model = *model }, "allow": func() { p.Allow = *allow }, "allow-search": func() { p.AllowSearch = *search },
			"use": func() { p.Use = *use }, "budget": func() { p.Budget = *limit },
		} {
			if set.Changed(name) {
				change()
			}
		}
	}
}

const budgetHelp = "most to spend, as `AMOUNT/PERIOD` in dollars or tokens: 5/day, \"2M tokens/month\", or off"

// fullPath reads a relative path from the working folder.
func fullPath(typed string) string {
	if folder, err := settings.ParseFolder(typed); err == nil {
		return folder
	}
	if absolute, err := filepath.Abs(typed); err == nil && strings.TrimSpace(typed) != "" {
		return absolute
	}
	return typed
}

func projectFolders(state *store.State, _ []string) []string {
	return each(state.Settings.Projects, func(p *settings.Project) string { return p.Folder })
}

// describeProject ends the sentence that reports a change.
func (e *env) describeProject(folder string) string {
	state := e.app.Store.State()
	p := state.Settings.FindProject(folder)
	if p == nil {
		return "."
	}
	listed := listProject(state, p, nil)
	return fmt.Sprintf(". Its model is %s, and its threads may go to %s.", cmp.Or(listed.Serving, "missing"), listed.reach())
}

type listedProject struct {
	Folder      string   `json:"folder"`
	Model       string   `json:"model"`
	Serving     string   `json:"serving"` // the model in use, which a switch changes
	Allow       []string `json:"allow"`
	AllowSearch bool     `json:"allow_search"`
	Budget      string   `json:"budget,omitzero"`
	Spent       *float64 `json:"spent,omitzero"` // in the budget's unit and period

	rule       project.Rule
	budgetText string
}

func listProject(state *store.State, p *settings.Project, standings []budget.Standing) listedProject {
	listed := listedProject{
		Folder: p.Folder, Model: p.Model, Allow: p.Allow, AllowSearch: p.AllowSearch, Budget: p.Budget,
		rule: project.Rule{Gateways: p.Gateways(), Search: p.AllowSearch},
	}
	if m := state.ModelOfProject(p); m != nil {
		listed.Serving = m.Slug
	}
	for _, standing := range standings {
		if standing.Project == p.Folder {
			listed.Spent, listed.budgetText = &standing.Spent, usage.FormatSpent(standing)+" of "+standing.Limit.Display()
		}
	}
	return listed
}

func (p listedProject) reach() string {
	gateways := cmp.Or(strings.Join(p.rule.Gateways, ", "), "no gateway")
	switch {
	case !p.rule.Confines():
		return "any gateway and web search"
	case p.AllowSearch:
		return gateways + " and web search"
	}
	return gateways + " only"
}

func projectListCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the projects", Args: takes(0, 0)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = e.showing(func(cmd *cobra.Command, _ []string, state *store.State) error {
		standings, usageErr := e.app.Store.NewLedger().Standings(state.Settings.Budgets(), time.Now())
		projects := each(state.Settings.Projects, func(p *settings.Project) listedProject { return listProject(state, p, standings) })
		heading := []string{"FOLDER", "MODEL", "MAY GO TO", "BUDGET"}
		return cmp.Or(usageErr, printList(cmd, *asJSON, projects, "There are no projects. Add one with `patchbay project add FOLDER --model SLUG`.", heading,
			func(p listedProject) []string {
				return []string{p.Folder, cmp.Or(p.Serving, "none"), p.reach(), cmp.Or(p.budgetText, p.Budget, "none")}
			}))
	})
	return cmd
}
