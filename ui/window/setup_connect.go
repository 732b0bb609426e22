package window

import (
	"context"
	"errors"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// connectPage is the second step: the key. Nothing is saved until the gateway
// has answered, or the user adds it anyway.
type connectPage struct {
	flow    *setupFlow
	editor  *editor.Editor
	data    *snapshot
	work    *worker
	dialogs *dialogs

	form     *gatewayForm
	checking *job
	saver    *saver
}

func (p *connectPage) build(g settings.Gateway) page {
	editor.InferPreset(&g)
	editor.UsePresetCommand(&g)
	preset, name, title := g.FindPreset(), "custom", i18n.T("Connect a gateway")
	if preset != nil {
		name, title = preset.ID, i18n.T("Connect %s", i18n.Lookup(preset.Name))
	}
	g.Name = p.data.state.FreeName(name)
	p.form = newGatewayForm(g, p.dialogs)
	submit := kit.Primary(i18n.T("Connect"), p.check)
	p.saver = p.work.newSaver(submit)
	p.checking = p.work.newJob(func(busy bool) { submit.SetEnabled(!busy) })

	var fields, more kit.Object
	detail, first := i18n.T("Say where it is, and give its key if it needs one."), "key"
	if g.URL == "" {
		first = "url"
	}
	switch {
	case preset == nil:
		fields, more = kit.Card(p.form.urlField(), p.form.keyField(), p.form.nameField()), p.form.fold(i18n.T("More options"))
	case preset.IsPlan():
		fields, more = kit.NewSlot(), p.form.fold(i18n.T("More options"), p.form.nameField, p.form.urlField)
		detail = i18n.T("There is nothing to paste. Patchbay asks Codex for its login.")
	case g.URL == "" && len(preset.Blanks) > 0:
		fields, more = p.cloudFields(preset)
		detail, first = i18n.T("Say which account to use."), preset.Blanks[0].Name
	case preset.Local || preset.URL == "":
		fields, more = kit.Card(p.form.urlField(), p.form.keyField()), p.form.fold(i18n.T("More options"), p.form.nameField)
	default:
		fields, more = kit.Card(p.form.keyField()), p.form.fold(i18n.T("More options"), p.form.nameField, p.form.urlField)
		detail = i18n.T("Paste your key. Patchbay checks it and picks a good model.")
	}
	note := kit.NewSlot()
	if preset != nil && preset.Note != "" {
		note.Set(kit.Banner(kit.Info, kit.Accent, i18n.Lookup(preset.Note)))
	}
	back := func() { p.flow.nav.open(p.flow.start) }
	buttons := kit.Row(8, kit.Grow(p.checking.progress, p.saver.progress), kit.Secondary(i18n.T("Back"), back), submit)
	view := p.flow.step(1, title, detail, back, kit.Scroll(p.flow.column(2, pageMargin, kit.Column(14, note, fields, p.form.failure, more, buttons))))
	view.enter, view.unsaved = func() { submit.Tapped(nil) }, p.form.unsaved
	if in := p.form.find(first); in != nil {
		view.first = in.control
	}
	return view
}

// cloudFields asks for the blanks in a preset's URL, and for a key only if no program of the vendor prints one.
func (p *connectPage) cloudFields(preset *profile.Preset) (fields, more kit.Object) {
	shown, folded := p.form.blankFields(preset), []func() kit.Object{p.form.nameField, p.form.urlField}
	if preset.KeyCommand == "" {
		shown = append(shown, p.form.keyField())
	} else {
		shown, folded = append(shown, p.form.keyCommandField()), append(folded, p.form.keyField)
	}
	return kit.Card(shown...), p.form.fold(i18n.T("More options"), folded...)
}

// proposal is the gateway as the form has it now. If there is none, the form says why.
func (p *connectPage) proposal() (g settings.Gateway, secrets editor.Secrets, ok bool) {
	changes, ok := p.form.draft()
	if !ok {
		return g, secrets, false
	}
	g, secrets = p.form.gateway, changes.secrets
	changes.apply(&g)
	if err := p.form.fillURL(&g); err != nil {
		p.form.showError(err)
		return g, secrets, false
	}
	if preset := g.FindPreset(); preset.NeedsKey() && secrets.Key == "" && !g.HasKey() && len(secrets.Headers) == 0 {
		p.form.showError(&settings.FieldError{Field: "key", Err: errors.New(i18n.T("%s needs a key", preset.Name))})
		return g, secrets, false
	}
	return g, secrets, true
}

func (p *connectPage) check() {
	// What is typed after the URL is the key, which must not land in a box that shows it.
	if p.form.key != nil && p.form.gateway.KeyCommand == "" {
		p.dialogs.focus(p.form.key)
	}
	g, secrets, ok := p.proposal()
	if !ok {
		return
	}
	editedSince := p.form.editedSince()
	startJob(p.checking, i18n.T("Asking %s", hostOf(g.URL)), func(ctx context.Context) (*catalog.Listing, error) {
		return p.editor.Probe(ctx, g, secrets)
	}, func(listing *catalog.Listing, err error) {
		_, invalid := errors.AsType[*settings.FieldError](err)
		switch {
		case invalid:
			p.form.showError(err)
		case err != nil:
			p.form.showFailure(errorBanner(words.Error(err), kit.Secondary(i18n.T("Add anyway"), p.addUnchecked)))
		case editedSince():
			p.form.showFailure(kit.Banner(kit.Info, kit.Accent, i18n.T("The gateway answered, but the form has changed since. Click Connect again.")))
		default:
			p.store(g, secrets, listing, connectedText(g.Name, listing))
		}
	})
}

func (p *connectPage) addUnchecked() {
	if g, secrets, ok := p.proposal(); ok {
		p.store(g, secrets, nil, i18n.T("Added %s.", g.Name))
	}
}

// connectedText claims no more than the gateway's answer proves.
func connectedText(name string, listing *catalog.Listing) string {
	if listing.KeyUnchecked {
		return i18n.T("Added %s. Its list of models does not prove the key; Test does.", name)
	}
	return i18n.T("Connected to %s, which has %s.", name, modelsText(len(listing.Models)))
}

func (p *connectPage) store(g settings.Gateway, secrets editor.Secrets, probed *catalog.Listing, outcome string) {
	p.saver.run(func(ctx context.Context) (editor.Notes, error) {
		return p.editor.AddProbedGateway(ctx, g, secrets, probed)
	}, func(err error) {
		if err != nil {
			p.form.showError(err)
			return
		}
		p.flow.afterAdding(outcome)
	})
}
