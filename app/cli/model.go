package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/editor"
	"patchbay/proxy/catalog"
)

func useCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "use GATEWAY[/MODEL]", Short: "Choose the active model", Args: takes(1, 1), ValidArgsFunction: e.completing(gatewaysAndModels),
		Long: `Choose the model that Codex gets. Open threads use it from their next request,
and running answers finish undisturbed. Without MODEL, the gateway's last one serves.`,
		Example: "  patchbay use ollama\n  patchbay use openrouter/deepseek/deepseek-v4",
		RunE: func(cmd *cobra.Command, args []string) error {
			notes, err := e.app.Editor.Use(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			m, _, err := e.app.Store.State().Catalog.Resolve(catalog.ActiveSlug)
			if err != nil {
				return done(cmd, append(notes, editor.NotesOf("But "+err.Error()+".")...), nil, "The active gateway is %s.", args[0])
			}
			reportActive(cmd, m)
			remarkNotes(cmd, notes)
			return nil
		},
	}
}

func reportActive(cmd *cobra.Command, m *catalog.Model) {
	say(cmd, "The active model is %s.", m.Slug)
	if m.Warning != "" {
		remark(cmd, m.Warning+" (See `patchbay model set --help`.)")
	}
}

func modelCommand(e *env) *cobra.Command {
	cmd := parent("model", "List models and change what Codex is told about them",
		modelListCommand(e), modelShowCommand(e), modelSetCommand(e), modelResetCommand(e), modelAddCommand(e), modelRemoveCommand(e), modelFieldsCommand(),
		modelUpdateCommand(e))
	cmd.Aliases = []string{"models"}
	return cmd
}

func modelSetCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "set SLUG FIELD VALUE", Short: "Change one field of a model", Args: takes(3, 3), ValidArgsFunction: e.completing(modelSlugs, fieldNames, fieldValues),
		Long: `Change one field of a model. SLUG is GATEWAY/MODEL, or patchbay for the active
model. 'patchbay model fields' lists the fields. A VALUE of - is read from standard input.`,
		Example: `  patchbay model set ollama/qwen3 context_window 128k
  patchbay model set work/large fallback openrouter/z-ai/glm-5
  patchbay model set patchbay base_instructions - <prompt.md`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			slug, field, value := args[0], args[1], args[2]
			if value == "-" {
				if value, err = readInput(cmd); err != nil {
					return err
				}
			}
			notes, err := e.app.Editor.SetModel(cmd.Context(), slug, map[string]string{field: value})
			stored, _ := catalog.ParseEdit(field, value)
			return done(cmd, notes, err, "%s: %s", slug, describeEdits(stored))
		},
	}
}

func describeEdits(edits catalog.Edits) string {
	var parts []string
	for _, field := range catalog.Fields() {
		if value, ok := edits[field.Name]; ok {
			parts = append(parts, field.Name+" = "+shorten(cmp.Or(value, "(none)"), 60))
		}
	}
	return strings.Join(parts, ", ")
}

func modelResetCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "reset SLUG [FIELD...]", Short: "Undo your changes to some fields of a model, or all", Args: takes(1, 1000), ValidArgsFunction: e.completing(modelSlugs, fieldNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			return done(cmd, nil, e.app.Editor.ResetModel(args[0], args[1:]...), "Reset %s of %s.", cmp.Or(strings.Join(args[1:], ", "), "every field"), args[0])
		},
	}
}

func modelAddCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "add GATEWAY/MODEL", Short: "Put a model in Codex's picker, even one that its gateway does not list", Args: takes(1, 1), ValidArgsFunction: e.completing(modelSlugs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return done(cmd, nil, e.app.Editor.AddModel(args[0]), "Added %s.", args[0])
		},
	}
}

func modelRemoveCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use: "remove GATEWAY/MODEL", Aliases: []string{"rm", "delete"}, Short: "Remove a model that was added by hand", Args: takes(1, 1), ValidArgsFunction: e.completing(modelSlugs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return done(cmd, nil, e.app.Editor.RemoveModel(args[0]), "Removed %s.", args[0])
		},
	}
}
