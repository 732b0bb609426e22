package window

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"patchbay/app/editor"
	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// modelsPage lists every model of every gateway.
type modelsPage struct {
	editor  *editor.Editor
	data    *snapshot
	work    *worker
	dialogs *dialogs
	nav     navigation

	self    page
	search  *kit.Entry
	gateway *kit.Select
	table   *kit.Table[*catalog.Model]
	summary *kit.Text
	asking  *job
	drawn   *catalog.Catalog
	// leading holds the models that were in the picker when the list was last
	// filtered. Sorting by it keeps a row in place when its box is ticked.
	leading map[string]bool
}

func (p *modelsPage) build() page {
	p.summary, p.asking = kit.Small(""), p.work.newJob(nil)
	p.search = kit.NewSearch(i18n.T("Search models"), func(string) { p.filter() })
	p.gateway = kit.NewSelect(i18n.T("Gateway"), nil, "", func(string) { p.filter() })
	p.table = kit.NewTable(46, p.newRow, func(m *catalog.Model) { p.nav.open(p.nav.modelEditor(m, p.self)) })
	p.table.OnSpace = func(m *catalog.Model) { p.setVisible(m, !m.Visible()) }
	p.search.Keys = p.table.Steer
	titles := modelColumns(kit.Small(i18n.T("Show")), kit.Small(i18n.T("Model")), kit.Small(i18n.T("Context")).Right(), kit.Small(i18n.T("In / out per 1M")).Right(), kit.Layers())
	p.self = page{
		section: modelsSection,
		view: fixedPage(
			pageHead(i18n.T("Models"), kit.Secondary(i18n.T("Refresh"), p.refresh).With(kit.Reload), kit.Secondary(i18n.T("Add model"), p.add).With(kit.Plus)),
			kit.Column(10,
				kit.Row(8, kit.Grow(p.search), kit.Sized(180, 0, p.gateway)),
				kit.Grow(kit.Sheet(titles, p.table)),
				kit.Sized(0, 34, kit.Row(12, kit.Grow(p.summary), p.asking.progress, kit.NewLink(i18n.T("Update windows and prices"), p.updateData))))),
		update: p.update,
		first:  p.search,
	}
	return p.self
}

func modelColumns(shown, name, window, price, arrow kit.Object) kit.Object {
	return kit.Row(12, kit.Sized(36, 0, shown), kit.Grow(name), kit.Sized(56, 0, window), kit.Sized(104, 0, price), kit.Sized(16, 0, arrow))
}

func (p *modelsPage) newRow() (kit.Object, func(*catalog.Model)) {
	var model *catalog.Model
	shown := kit.NewCheck(i18n.T("Show in Codex"), func(on bool) { p.setVisible(model, on) })
	name, slug, badge := kit.Body(""), kit.Small(""), kit.NewBadge("", kit.Muted)
	window, price := kit.Body("").Right(), kit.Body("").In(kit.Muted).Right()
	row := modelColumns(kit.Row(0, shown), kit.Column(0, kit.Row(8, name, badge), slug), window, price, kit.NewIcon(kit.Forward, kit.Faint))
	return row, func(m *catalog.Model) {
		model = m
		shown.Mark(m.Visible())
		name.Set(m.DisplayName)
		slug.Set(modelDetail(m))
		window.Set(windowText(m)).In(windowTone(m, kit.Ink))
		price.Set(priceText(m.Prices))
		switch {
		case m == p.data.state.Catalog.Active():
			badge.Set(i18n.T("Active"), kit.Accent)
		case m.Warning != "" && windowTone(m, kit.Ink) == kit.Ink:
			badge.Set(i18n.T("Needs a look"), kit.Warn)
		case !m.Listed:
			badge.Set(i18n.T("Added by hand"), kit.Muted)
		default:
			badge.Set("", kit.Muted)
		}
	}
}

func (p *modelsPage) update() {
	if p.drawn == p.data.state.Catalog {
		return
	}
	p.gateway.SetChoices(append([]kit.Option{{Label: i18n.T("All gateways")}}, p.gatewayOptions()...))
	chosen := p.gateway.Value()
	if p.data.state.Settings.Find(chosen) == nil {
		chosen = ""
	}
	p.gateway.Set(chosen)
	p.drawn = p.data.state.Catalog
	if p.leading == nil {
		p.filter()
	} else {
		p.fill()
	}
}

func (p *modelsPage) gatewayOptions() (all []kit.Option) {
	for _, g := range p.data.state.Settings.Gateways {
		all = append(all, kit.Option{Value: g.Name, Label: g.Name})
	}
	return all
}

func (p *modelsPage) filter() {
	p.leading = map[string]bool{}
	for _, m := range p.data.state.Catalog.Models() {
		if m.Visible() {
			p.leading[m.Slug] = true
		}
	}
	p.table.Rewind()
	p.fill()
}

func (p *modelsPage) fill() {
	all, gateway := p.data.state.Catalog.Models(), p.gateway.Value()
	found := findModels(all, p.search.Text,
		func(m *catalog.Model) bool { return gateway == "" || m.Gateway == gateway },
		func(m *catalog.Model) bool { return p.leading[m.Slug] })
	empty := noMatch
	if len(all) == 0 {
		empty = func() kit.Object {
			return kit.Empty(kit.Cube, i18n.T("No models yet"), i18n.T("Models appear here when a gateway lists them. If yours has no list, add one by its id."))
		}
	}
	p.table.SetItems(found, empty)
	visible := 0
	for _, m := range found {
		if m.Visible() {
			visible++
		}
	}
	p.summary.Set(joined(modelsText(len(found)), i18n.T("%d shown in Codex's picker", visible)))
}

func (p *modelsPage) setVisible(m *catalog.Model, visible bool) {
	value := "hide"
	if visible {
		value = "list"
	}
	p.work.saveAndReport("", func(ctx context.Context) (editor.Notes, error) {
		return p.editor.SetModel(ctx, m.Slug, map[string]string{"visibility": value})
	})
}

func (p *modelsPage) updateData() {
	startJob(p.asking, i18n.T("Fetching model data"), p.editor.UpdateModelData, func(update editor.ModelUpdate, err error) {
		if err != nil {
			p.dialogs.showError(err)
			return
		}
		p.dialogs.toast(i18n.T("The model data is up to date. Changed: %s", modelsText(len(update.Changed))))
	})
}

func (p *modelsPage) refresh() {
	gateways := p.data.state.Settings.Gateways
	startJob(p.asking, i18n.Count(len(gateways), "Asking %s gateway", "Asking %s gateways"), func(ctx context.Context) (struct{}, error) {
		failures := make(chan error)
		for _, g := range gateways {
			go func() { failures <- p.editor.Discover(ctx, g.Name) }()
		}
		var err error
		for range gateways {
			err = errors.Join(err, <-failures)
		}
		return struct{}{}, err
	}, func(_ struct{}, err error) {
		if err != nil {
			p.dialogs.showError(err)
			return
		}
		p.dialogs.toast(i18n.T("The list is up to date"))
	})
}

func (p *modelsPage) add() {
	if len(p.data.state.Settings.Gateways) == 0 {
		p.nav.open(p.nav.setup(false))
		return
	}
	likely := cmp.Or(p.data.state.Settings.Find(p.gateway.Value()), p.data.state.Settings.ActiveGateway(), p.data.state.Settings.Gateways[0])
	gateway := kit.NewSelect(i18n.T("On gateway"), p.gatewayOptions(), likely.Name, nil)
	id := kit.NewEntry(i18n.T("Model id"), "")
	idField := kit.NewField(i18n.T("Model id"), i18n.T("Exactly as the gateway names it."), id)
	p.dialogs.ask(narrowDialog, i18n.T("Add a model"), kit.Column(14, kit.NewField(i18n.T("Gateway"), "", gateway), idField), id, i18n.T("Add"), func(d *kit.Dialog) {
		modelID := strings.TrimSpace(id.Text)
		if err := catalog.CheckID(modelID); err != nil {
			idField.SetProblem(words.Error(err))
			return
		}
		slug := gateway.Value() + "/" + modelID
		p.work.save(plain(func() error { return p.editor.AddModel(slug) }), func(err error) {
			if err != nil {
				_, problem := problemOf(err)
				idField.SetProblem(problem)
				return
			}
			d.Close()
			if m, err := p.data.state.Model(slug); err == nil {
				p.nav.open(p.nav.modelEditor(m, p.self))
			}
		})
	})
}
