package window

import (
	"context"
	"strings"

	"patchbay/app"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

// gatewayEditor changes one gateway. Its fields depend on each other, so they are saved together.
type gatewayEditor struct {
	*gatewayForm
	learned *kit.Slot
	saver   *saver
}

func (w *window) gatewayEditor(g *settings.Gateway) page {
	p := &gatewayEditor{gatewayForm: w.newGatewayForm(*g), learned: kit.NewSlot()}
	submit := kit.Primary("Save", p.onSave)
	p.saver = w.newSaver(submit)
	back := func() { w.open(w.gateways()) }
	body := scrollingPage(subpageHead(back, kit.Title(g.Name), presetName(g)),
		p.failure,
		kit.Card(p.nameField(), p.urlField(), p.keyField()),
		p.learned,
		kit.Column(8, p.fold("Advanced"), kit.NewDisclosure("Quirks for all its models", p.quirks)))
	return page{
		section: gatewaysSection,
		view:    withFooter(body, kit.Grow(p.saver.progress), kit.Secondary("Cancel", back), submit),
		update:  p.update,
		unsaved: p.unsaved,
		enter:   func() { submit.Tapped(nil) },
		escape:  back,
	}
}

func presetName(g *settings.Gateway) string {
	if preset := g.FindPreset(); preset != nil {
		return preset.Name
	}
	return "Custom gateway"
}

func (p *gatewayEditor) update() {
	if g := p.state.Settings.Find(p.gateway.Name); g != nil {
		p.gateway = *g
		p.follow()
	}
	name := p.gateway.Name
	p.drawLessons(p.learned, func(l profile.Lesson) bool { return l.Gateway == name })
}

func (p *gatewayEditor) onSave() {
	changes, ok := p.draft()
	if !ok {
		return
	}
	name, next, editedSince := p.gateway.Name, p.gateway, p.watch()
	changes.apply(&next)
	p.saver.run(func(ctx context.Context) (app.Notes, error) {
		return p.app.EditGateway(ctx, name, changes.secrets, changes.apply)
	}, func(err error) {
		if p.blame(err); err != nil {
			return
		}
		if editedSince() {
			p.gateway.Name = strings.TrimSpace(next.Name)
			p.update()
			p.toast("Saved, except for your latest edit")
			return
		}
		p.show(p.gateways())
		p.toast("Saved")
	})
}
