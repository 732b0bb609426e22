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
	storing  *kit.Progress
	submit   *kit.Button
}

func (f *setupFlow) connect(g settings.Gateway) page {
	app.InferPreset(&g)
	preset, name, title := g.FindPreset(), "custom", "Connect a gateway"
	if preset != nil {
		name, title = preset.ID, "Connect "+preset.Name
	}
	g.Name = f.state.FreeName(name)
	p := &connectPage{gatewayForm: f.newGatewayForm(g), flow: f, storing: kit.NewProgress(nil)}
	p.submit = kit.Primary("Connect", p.check)
	p.checking = f.newJob(func(busy bool) { p.submit.SetEnabled(!busy) })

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
	buttons := kit.Row(8, kit.Grow(p.checking.progress, p.storing), kit.Secondary("Back", back), p.submit)
	view := f.step(1, title, detail, back, kit.Scroll(f.column(2, pageMargin, kit.Column(14, note, fields, p.failure, more, buttons))))
	view.first, view.enter, view.unsaved = p.find(first).control, func() { p.submit.Tapped(nil) }, p.unsaved
	return view
}

func (p *connectPage) check() {
	changes, ok := p.draft()
	if !ok {
		return
	}
	g := p.gateway
	changes.apply(&g)
	if preset := g.FindPreset(); preset != nil && !preset.Local && changes.secrets.Key == "" && g.KeyEnv == "" && len(changes.secrets.Headers) == 0 {
		p.blame(&settings.FieldError{Field: "key", Err: errors.New(preset.Name + " needs a key")})
		return
	}
	start(p.checking, "Asking "+hostOf(g.URL), func(ctx context.Context) (*catalog.Listing, error) {
		return p.app.Probe(ctx, g, changes.secrets)
	}, func(listing *catalog.Listing, err error) {
		_, invalid := errors.AsType[*settings.FieldError](err)
		switch {
		case invalid:
			p.blame(err)
		case err != nil:
			p.showFailure(errorBanner(err.Error(), kit.Secondary("Add anyway", func() { p.store(g, changes.secrets, "Added "+g.Name+".") })))
		default:
			p.store(g, changes.secrets, connectedText(g.Name, listing))
		}
	})
}

// connectedText claims no more than the gateway's answer proves.
func connectedText(name string, listing *catalog.Listing) string {
	if listing.KeyUnchecked {
		return "Added " + name + ". Its list of models does not prove the key; Test does."
	}
	return "Connected to " + name + ", which has " + count(len(listing.Models), "model") + "."
}

func (p *connectPage) store(g settings.Gateway, secrets app.Secrets, outcome string) {
	p.failure.Set(nil)
	p.submit.Disable()
	p.storing.Say("Saving")
	p.save(func(ctx context.Context) (app.Notes, error) { return p.app.AddGateway(ctx, g, secrets) }, func(err error) {
		p.submit.Enable()
		p.storing.Say("")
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
