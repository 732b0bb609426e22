package window

import (
	"cmp"
	"context"
	"os"
	"strings"

	"patchbay/app"
	"patchbay/app/codexconfig"
	"patchbay/app/editor"
	"patchbay/ui/window/kit"
)

// codexChange makes a change of an operation on Codex's configuration.
func (w *window) codexChange(operation func(codexconfig.Config) (app.Notes, error)) change {
	return func(context.Context) (app.Notes, error) {
		codex, err := w.app.Codex()
		if err != nil {
			return nil, err
		}
		return operation(codex)
	}
}

func (w *window) configureCodex() {
	w.act("Codex now uses Patchbay", w.codexChange(func(c codexconfig.Config) (app.Notes, error) {
		result, err := c.Configure()
		return editor.NotesOf(result.Notes...), err
	}))
}

func (w *window) previousProvider() string { return cmp.Or(w.codex.Previous, "its own provider") }

func (w *window) restoreCodex() {
	w.act("Codex is back on "+w.previousProvider(), w.codexChange(func(c codexconfig.Config) (app.Notes, error) {
		_, err := c.Restore()
		return nil, err
	}))
}

func (w *window) purgeCodex() {
	w.confirm("Remove Patchbay from Codex?",
		"Codex goes back to "+w.previousProvider()+", and every trace of Patchbay leaves its configuration. "+
			"Threads that were started through Patchbay will not open until you configure Codex again.", "Remove", func() {
			w.act("Removed from Codex", w.codexChange(func(c codexconfig.Config) (app.Notes, error) {
				_, err := c.Purge()
				return nil, err
			}))
		})
}

// codexSummary is a card with Codex's state and what can be done about it.
func (w *window) codexSummary() kit.Object {
	row := func(glyph kit.Glyph, tone kit.Tone, title, detail string, actions ...kit.Object) kit.Object {
		lead := []kit.Object{kit.Inset(0, 4, 0, 0, kit.Emblem(glyph, tone, 36)), kit.Grow(kit.Lines(kit.Strong(title), detail))}
		return kit.List(kit.Row(8, append(lead, actions...)...))
	}
	path := shortPath(w.codex.Path)
	switch {
	case w.codexErr != nil:
		return row(kit.Alert, kit.Bad, "Codex's configuration cannot be read", sentence(w.codexErr.Error()))
	case w.codex.Ready():
		detail := "Switching back returns it to " + w.previousProvider() + "."
		if w.codex.Pinned != "" {
			detail = "Pinned to " + w.codex.Pinned + " with /model."
		}
		return row(kit.Terminal, kit.Good, "Codex uses Patchbay", detail, kit.Secondary("View", w.showCodexSetup), kit.Secondary("Switch back", w.restoreCodex))
	}
	title := "Codex uses " + w.codex.Provider
	if w.codex.Configured {
		title = "Codex's setup is out of date"
	}
	return row(kit.Terminal, kit.Muted, title, "Adds a few lines to "+path+".",
		kit.Secondary("Preview", w.previewCodex), kit.Primary("Configure Codex", w.configureCodex))
}

func shortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(os.PathSeparator)) {
		return "~" + path[len(home):]
	}
	return path
}

func (w *window) previewCodex() {
	start(w.newJob(nil), "", func(context.Context) (string, error) {
		codex, err := w.app.Codex()
		if err != nil {
			return "", err
		}
		return codex.Diff()
	}, func(diff string, err error) {
		if err != nil {
			w.showError(err)
			return
		}
		body := kit.Column(12, kit.Note("Everything else in these files stays as it is, and a backup is kept."), codeBlock(diff))
		w.ask(wideDialog, "What Configure Codex changes", body, nil, "Configure Codex", func(d *kit.Dialog) {
			d.Close()
			w.configureCodex()
		})
	})
}

func (w *window) showCodexSetup() {
	codex, err := w.app.Codex()
	if err != nil {
		w.showError(err)
		return
	}
	snippet := codex.Snippet(codexconfig.Extras{})
	body := kit.Column(12, kit.Note("Patchbay keeps these lines in "+shortPath(w.codex.Path)+", and touches nothing else there."), codeBlock(snippet))
	w.inform(wideDialog, "Codex's configuration", body, kit.Secondary("Copy", func() { w.copy("Configuration", snippet) }).With(kit.Copy))
}

// codeBlock shows text line by line, in the colours of a diff.
func codeBlock(text string) kit.Object {
	lines := kit.Column(1)
	for line := range strings.Lines(text) {
		line, tone := strings.TrimRight(line, "\r\n"), kit.Ink
		switch {
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "--- "):
			continue
		case strings.HasPrefix(line, "+++ "):
			line, tone = shortPath(line[4:]), kit.Muted
		case strings.HasPrefix(line, "+"):
			tone = kit.Good
		case strings.HasPrefix(line, "-"):
			tone = kit.Bad
		}
		lines.Objects = append(lines.Objects, kit.Code(line).In(tone).Wrap())
	}
	return kit.Well(lines)
}
