package window

import (
	"cmp"
	"context"
	"strings"

	"patchbay/app"
	"patchbay/app/codexconfig"
	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// codexCard shows whether Codex uses Patchbay, and has the actions that change that.
type codexCard struct {
	app     *app.App
	data    *snapshot
	work    *worker
	dialogs *dialogs
}

// change makes a change of an operation on Codex's configuration.
func (c *codexCard) change(operation func(codexconfig.Config) (editor.Notes, error)) change {
	return func(context.Context) (editor.Notes, error) {
		codex, err := c.app.Codex()
		if err != nil {
			return nil, err
		}
		return operation(codex)
	}
}

func (c *codexCard) configure() {
	c.work.saveAndReport(i18n.T("Codex now uses Patchbay"), c.change(func(codex codexconfig.Config) (editor.Notes, error) {
		result, err := codex.Configure()
		return editor.NotesOf(result.Notes...), err
	}))
}

func (c *codexCard) previousProvider() string {
	return cmp.Or(c.data.codex.Previous, i18n.T("its own provider"))
}

func (c *codexCard) undo(purge bool) change {
	return func(context.Context) (editor.Notes, error) {
		_, notes, err := c.app.Editor.RestoreCodex(purge)
		return notes, err
	}
}

func (c *codexCard) restore() {
	c.work.saveAndReport(i18n.T("Codex is back on %s", c.previousProvider()), c.undo(false))
}

func (c *codexCard) purge() {
	c.dialogs.confirm(i18n.T("Remove Patchbay from Codex?"),
		i18n.T("Codex goes back to %s, and every trace of Patchbay leaves its configuration. Threads that were started through Patchbay will not open until you configure Codex again.", c.previousProvider()),
		i18n.T("Remove"), func() {
			c.work.saveAndReport(i18n.T("Removed from Codex"), c.undo(true))
		})
}

// view is a card with Codex's state and what can be done about it.
func (c *codexCard) view() kit.Object {
	row := func(glyph kit.Glyph, tone kit.Tone, title, detail string, actions ...kit.Object) kit.Object {
		lead := []kit.Object{kit.Inset(0, 4, 0, 0, kit.Emblem(glyph, tone, 36)), kit.Grow(kit.Lines(kit.Strong(title).Wrap(), detail))}
		rows := []kit.Object{kit.Row(8, append(lead, actions...)...)}
		if c.data.codexErr == nil && c.data.codex.Ready() {
			rows = append(rows, (&threadsDialog{editor: c.app.Editor, work: c.work, dialogs: c.dialogs}).row())
		}
		return kit.List(rows...)
	}
	path := shortPath(c.data.codex.Path)
	switch {
	case c.data.codexErr != nil:
		return row(kit.Alert, kit.Bad, i18n.T("Codex's configuration cannot be read"), words.Sentence(c.data.codexErr.Error()))
	case c.data.codex.Ready():
		detail := i18n.T("Switching back returns it to %s.", c.previousProvider())
		if c.data.codex.Pinned != "" {
			detail = i18n.T("Pinned to %s with /model.", c.data.codex.Pinned)
		}
		return row(kit.Terminal, kit.Good, i18n.T("Codex uses Patchbay"), detail, kit.Secondary(i18n.T("View"), c.showSetup), kit.Secondary(i18n.T("Switch back"), c.restore))
	}
	title := i18n.T("Codex uses %s", c.data.codex.Provider)
	if c.data.codex.Configured {
		title = i18n.T("Codex's setup is out of date")
	}
	return row(kit.Terminal, kit.Muted, title, i18n.T("Adds a few lines to %s.", path),
		kit.Secondary(i18n.T("Preview"), c.preview), kit.Primary(i18n.T("Configure Codex"), c.configure))
}

func (c *codexCard) preview() {
	startJob(c.work.newJob(nil), "", func(context.Context) (string, error) {
		codex, err := c.app.Codex()
		if err != nil {
			return "", err
		}
		return codex.Diff()
	}, func(diff string, err error) {
		if err != nil {
			c.dialogs.showError(err)
			return
		}
		body := kit.Column(12, kit.Note(i18n.T("Everything else in these files stays as it is, and a backup is kept.")), codeBlock(diff))
		c.dialogs.ask(wideDialog, i18n.T("What Configure Codex changes"), body, nil, i18n.T("Configure Codex"), func(d *kit.Dialog) {
			d.Close()
			c.configure()
		})
	})
}

func (c *codexCard) showSetup() {
	codex, err := c.app.Codex()
	if err != nil {
		c.dialogs.showError(err)
		return
	}
	snippet := codex.Snippet(codexconfig.Extras{})
	body := kit.Column(12, kit.Note(i18n.T("Patchbay keeps these lines in %s, and touches nothing else there.", shortPath(c.data.codex.Path))), codeBlock(snippet))
	c.dialogs.inform(wideDialog, i18n.T("Codex's configuration"), body, kit.Secondary(i18n.T("Copy"), func() { c.dialogs.copy(i18n.T("Configuration copied"), snippet) }).With(kit.Copy))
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
