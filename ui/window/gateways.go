package window

import (
	"context"
	"net/url"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// gatewaysPage lists the gateways in the order of the tray and of Codex's picker.
type gatewaysPage struct {
	editor  *editor.Editor
	data    *snapshot
	work    *worker
	dialogs *dialogs
	nav     navigation
	actions *actions
	tester  *gatewayTester

	list *kit.Slot
}

// gatewayRow is what the page shows of one gateway.
type gatewayRow struct {
	name, detail string
	active       bool
	fault        record.Fault
	problem      string
}

func (p *gatewaysPage) build() page {
	p.list = kit.NewSlot()
	return page{section: gatewaysSection, view: scrollingPage(pageHead(i18n.T("Gateways"), p.addButton()), p.list), update: p.update}
}

func (p *gatewaysPage) addButton() kit.Object {
	return kit.Primary(i18n.T("Add gateway"), func() { p.nav.open(p.nav.setup(false)) }).With(kit.Plus)
}

func (p *gatewaysPage) update() {
	var rows []gatewayRow
	for _, g := range p.data.state.Settings.Gateways {
		health := p.data.state.Health(g.Name, p.data.live.Status.Summary)
		rows = append(rows, gatewayRow{
			name: g.Name, active: g == p.data.state.Settings.ActiveGateway(), fault: health.Fault, problem: health.Error,
			detail: joined(hostOf(g.URL), modelsText(len(p.data.state.ModelsOf(g.Name))), g.Model),
		})
	}
	p.list.Draw(func() kit.Object {
		if len(rows) == 0 {
			return kit.Panel(kit.Empty(kit.Plug, i18n.T("No gateways yet"), i18n.T("A gateway is a service or a local server whose models Codex can use."), p.addButton()))
		}
		var drawn []kit.Object
		for i, row := range rows {
			drawn = append(drawn, p.row(row, i, len(rows)))
		}
		return kit.Column(10, kit.List(drawn...),
			kit.Inset(0, 0, 0, 2, kit.Small(i18n.T("Codex uses the active gateway. A switch takes effect with the next request, even in an open thread.")).Wrap()))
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
	use := kit.Secondary(i18n.T("Use"), func() { p.actions.use(r.name) })
	if r.active {
		name.Add(kit.NewBadge(i18n.T("Active"), kit.Accent))
		use.Hide()
	}
	if r.fault != "" {
		name.Add(kit.NewBadge(words.Fault(r.fault), kit.Bad))
	}
	move := func(by int) func() {
		return func() {
			p.work.saveAndReport("", plain(func() error { return p.editor.MoveGateway(r.name, index+by) }))
		}
	}
	row := kit.Row(8,
		kit.Inset(0, 4, 0, 0, kit.Avatar(r.name, 36)),
		kit.Grow(kit.Column(1, name, kit.Small(r.detail).Wrap())),
		use,
		kit.Secondary(i18n.T("Test"), func() { p.tester.open(r.name) }),
		kit.Secondary(i18n.T("Edit"), func() { p.nav.open(p.nav.gatewayEditor(p.data.state.Settings.Find(r.name))) }),
		moreButton(i18n.T("More for %s", r.name), func() []*fyne.MenuItem {
			return []*fyne.MenuItem{
				{Label: i18n.T("Move up"), Disabled: index == 0, Action: move(-1)},
				{Label: i18n.T("Move down"), Disabled: index == total-1, Action: move(1)},
				{Label: i18n.T("Remove…"), Action: func() { p.remove(r.name) }},
			}
		}))
	if r.problem == "" {
		return row
	}
	return kit.Column(6, row, kit.Inset(0, 0, 0, 48, kit.Small(words.Sentence(r.problem)).In(kit.Bad).Wrap()))
}

func (p *gatewaysPage) remove(name string) {
	p.dialogs.confirm(i18n.T("Remove %s?", name), i18n.T("Its key leaves the keychain, and your settings for its models are lost."), i18n.T("Remove"), func() {
		p.work.saveAndReport(i18n.T("Removed %s", name), func(ctx context.Context) (editor.Notes, error) { return p.editor.RemoveGateway(ctx, name) })
	})
}
