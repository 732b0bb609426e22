package window

import (
	"context"
	"errors"

	"patchbay/app"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/ui/window/kit"
)

// connectPage is the second step: the key. Nothing is saved until the gateway
// has answered, or the user insists.
type connectPage struct {
	*gatewayForm
	flow     *setupFlow
	checking *job
	saver    *saver
}

func (f *setupFlow) connect(g settings.Gateway) page {
	app.InferPreset(&g)
	preset, name, title := g.FindPreset(), "custom", "Connect a gateway"
	if preset != nil {
		name, title = preset.ID, "Connect "+preset.Name
	}
	g.Name = f.state.FreeName(name)
	p := &connectPage{gatewayForm: f.newGatewayForm(g), flow: f}
	submit := kit.Primary("Connect", p.check)
	p.saver = f.newSaver(submit)
	p.checking = f.newJob(func(busy bool) { submit.SetEnabled(!busy) })

	var fields, more kit.Object
	detail, first := "Say where it is, and give its key if it needs one.", "url"
	switch {
	case preset == nil:
		fields, more = kit.Card(p.urlField(), p.keyField(), p.nameField()), p.fold("More options")
	case preset.Local || preset.URL == "":
		fields, more = kit.Card(p.urlField(), p.keyField()), p.fold("More options", p.nameField)
	default:
		fields, more = kit.Card(p.keyField()), p.fold("More options", p.nameField, p.urlField)
		detail, first = "Paste your key. Patchbay checks it and picks a good model.", "key"
	}
	note := kit.NewSlot()
	if preset != nil && preset.Note != "" {
		note.Set(kit.Banner(kit.Info, kit.AccentInk, preset.Note))
	}
	back := func() { f.open(f.start) }
	buttons := kit.Row(8, kit.Grow(p.checking.progress, p.saver.progress), kit.Secondary("Back", back), submit)
	view := f.step(1, title, detail, back, kit.Scroll(f.column(2, pageMargin, kit.Column(14, note, fields, p.failure, more, buttons))))
	view.first, view.enter, view.unsaved = p.find(first).control, func() { submit.Tapped(nil) }, p.unsaved
	return view
}

// proposal is the gateway as the form has it now. If there is none, the form says why.
func (p *connectPage) proposal() (g settings.Gateway, secrets app.Secrets, ok bool) {
	changes, ok := p.draft()
	if !ok {
		return g, secrets, false
	}
	g, secrets = p.gateway, changes.secrets
	changes.apply(&g)
	if preset := g.FindPreset(); preset != nil && !preset.Local && secrets.Key == "" && g.KeyEnv == "" && len(secrets.Headers) == 0 {
		p.blame(&settings.FieldError{Field: "key", Err: errors.New(preset.Name + " needs a key")})
		return g, secrets, false
	}
	return g, secrets, true
}

func (p *connectPage) check() {
	g, secrets, ok := p.proposal()
	if !ok {
		return
	}
	editedSince := p.watch()
	start(p.checking, "Asking "+hostOf(g.URL), func(ctx context.Context) (*catalog.Listing, error) {
		return p.app.Probe(ctx, g, secrets)
	}, func(listing *catalog.Listing, err error) {
		_, invalid := errors.AsType[*settings.FieldError](err)
		switch {
		case invalid:
			p.blame(err)
		case err != nil:
			p.showFailure(errorBanner(err.Error(), kit.Secondary("Add anyway", p.insist)))
		case editedSince():
			p.showFailure(kit.Banner(kit.Info, kit.AccentInk, "The gateway answered, but the form has changed since. Click Connect again."))
		default:
			p.store(g, secrets, connectedText(g.Name, listing))
		}
	})
}

func (p *connectPage) insist() {
	if g, secrets, ok := p.proposal(); ok {
		p.store(g, secrets, "Added "+g.Name+".")
	}
}

// connectedText claims no more than the gateway's answer proves.
func connectedText(name string, listing *catalog.Listing) string {
	if listing.KeyUnchecked {
		return "Added " + name + ". Its list of models does not prove the key; Test does."
	}
	return "Connected to " + name + ", which has " + count(len(listing.Models), "model") + "."
}

func (p *connectPage) store(g settings.Gateway, secrets app.Secrets, outcome string) {
	p.saver.run(func(ctx context.Context) (app.Notes, error) { return p.app.AddGateway(ctx, g, secrets) }, func(err error) {
		switch {
		case err != nil:
			p.blame(err)
		case p.flow.firstRun:
			p.show(p.flow.finish(outcome))
		default:
			p.show(p.gateways())
			p.toast(outcome)
		}
	})
}
