package window

import (
	"context"
	"net/url"

	"patchbay/app"
	"patchbay/proxy/record"
	"patchbay/ui/window/kit"
)

// gatewaysPage lists the gateways in the order of the tray and of Codex's picker.
type gatewaysPage struct {
	*window
	list *kit.Slot
}

// gatewayRow is what the page shows of one gateway.
type gatewayRow struct {
	name, detail string
	active       bool
	fault        record.Fault
	problem      string
}

func (w *window) gateways() page {
	p := &gatewaysPage{window: w, list: kit.NewSlot()}
	return page{section: gatewaysSection, view: scrollingPage(pageHead("Gateways", p.addButton()), p.list), update: p.update}
}

func (p *gatewaysPage) addButton() kit.Object {
	return kit.Primary("Add gateway", func() { p.open(p.setup(false)) }).With(kit.Plus)
}

func (p *gatewaysPage) update() {
	var rows []gatewayRow
	for _, g := range p.state.Settings.Gateways {
		health := p.state.Health(g.Name, p.live.Status.Summary)
		rows = append(rows, gatewayRow{
			name: g.Name, active: g == p.state.Settings.ActiveGateway(), fault: health.Fault, problem: health.Error,
			detail: joined(hostOf(g.URL), count(len(p.state.ModelsOf(g.Name)), "model"), g.Model),
		})
	}
	p.list.Draw(func() kit.Object {
		if len(rows) == 0 {
			return kit.Panel(kit.Empty(kit.Plug, "No gateways yet", "A gateway is a service or a local server whose models Codex can use.", p.addButton()))
		}
		var drawn []kit.Object
		for i, row := range rows {
			drawn = append(drawn, p.row(row, i, len(rows)))
		}
		return kit.Column(10, kit.List(drawn...),
			kit.Inset(0, 0, 0, 2, kit.Small("Codex uses the active gateway. A switch takes effect with the next request, even in an open thread.").Wrap()))
	}, rows)
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return ""
}

func (p *gatewaysPage) row(r gatewayRow, index, total int) kit.Object {
	name := kit.Row(8, kit.Strong(r.name))
	use := kit.Secondary("Use", func() { p.use(r.name) })
	if r.active {
		name.Add(kit.NewBadge("Active", kit.AccentInk))
		use.Hide()
	}
	if r.fault != "" {
		name.Add(kit.NewBadge(faultText(r.fault), kit.Bad))
	}
	move := func(by int) func() {
		return func() { p.act("", plain(func() error { return p.app.MoveGateway(r.name, index+by) })) }
	}
	row := kit.Row(8,
		kit.Inset(0, 4, 0, 0, kit.Avatar(r.name, 36)),
		kit.Grow(kit.Column(1, name, kit.Small(r.detail))),
		use,
		kit.Secondary("Test", func() { p.test(r.name) }),
		kit.Secondary("Edit", func() { p.open(p.gatewayEditor(p.state.Settings.Find(r.name))) }),
		moreButton("More for "+r.name, func() []kit.MenuItem {
			return []kit.MenuItem{
				{Label: "Move up", Disabled: index == 0, Action: move(-1)},
				{Label: "Move down", Disabled: index == total-1, Action: move(1)},
				{Label: "Remove…", Action: func() { p.remove(r.name) }},
			}
		}))
	if r.problem == "" {
		return row
	}
	return kit.Column(6, row, kit.Inset(0, 0, 0, 48, kit.Small(sentence(r.problem)).In(kit.Bad).Wrap()))
}

func (p *gatewaysPage) remove(name string) {
	p.confirm("Remove "+name+"?", "Its key leaves the keychain, and your settings for its models are lost.", "Remove", func() {
		p.act("Removed "+name, func(ctx context.Context) (app.Notes, error) { return p.app.RemoveGateway(ctx, name) })
	})
}
