package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"patchbay/app"
	"patchbay/proxy/catalog"
	"patchbay/ui/window/kit"
)

// modelsPage lists every model of every gateway.
type modelsPage struct {
	*window
	self    page
	search  *kit.Entry
	gateway *kit.Select
	table   *kit.Table[*catalog.Model]
	summary *kit.Text
	asking  *job
	drawn   *catalog.Catalog
	// leading holds the models that were in the picker when the list was last
	// filtered. Sorting by it keeps a row in place when its switch is flipped.
	leading map[string]bool
}

func (w *window) models() page {
	p := &modelsPage{window: w, summary: kit.Small(""), asking: w.newJob(nil)}
	p.search = kit.NewSearch("Search models", func(string) { p.filter() })
	p.gateway = kit.NewSelect("Gateway", nil, "", func(string) { p.filter() })
	p.table = kit.NewTable(46, p.newRow, func(m *catalog.Model) { w.open(w.modelEditor(m, p.self)) })
	p.table.OnSpace = func(m *catalog.Model) { p.setVisible(m, !m.Visible()) }
	p.search.Keys = p.table.Steer
	titles := modelColumns(kit.Small("Show"), kit.Small("Model"), kit.Small("Context").Right(), kit.Small("In / out per 1M").Right(), kit.Layers())
	p.self = page{
		section: modelsSection,
		view: fixedPage(
			pageHead("Models", kit.Secondary("Refresh", p.refresh).With(kit.Reload), kit.Secondary("Add model", p.add).With(kit.Plus)),
			kit.Column(10,
				kit.Row(8, kit.Grow(p.search), kit.Sized(180, 0, p.gateway)),
				kit.Grow(kit.Sheet(titles, p.table)),
				kit.Sized(0, 26, kit.Row(12, kit.Grow(p.summary), p.asking.progress)))),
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
	shown := kit.NewSwitch("Show in Codex", false, func(on bool) { p.setVisible(model, on) })
	name, slug, badge := kit.Body(""), kit.Small(""), kit.NewBadge("", kit.Muted)
	window, price := kit.Body("").Right(), kit.Body("").In(kit.Muted).Right()
	row := modelColumns(kit.Row(0, shown), kit.Column(0, kit.Row(8, name, badge), slug), window, price, kit.NewIcon(kit.Forward, kit.Faint))
	return row, func(m *catalog.Model) {
		model = m
		shown.Set(m.Visible())
		name.Set(m.DisplayName)
		slug.Set(whereabouts(m))
		window.Set(windowText(m)).In(windowTone(m, kit.Ink))
		price.Set(priceText(m.Prices))
		switch {
		case m == p.state.Catalog.Active():
			badge.Set("Active", kit.AccentInk)
		case m.Warning != "" && windowTone(m, kit.Ink) == kit.Ink:
			badge.Set("Check", kit.Warn)
		case !m.Listed:
			badge.Set("Added by hand", kit.Muted)
		default:
			badge.Set("", kit.Muted)
		}
	}
}

func (p *modelsPage) update() {
	if p.drawn == p.state.Catalog {
		return
	}
	p.gateway.Options = append([]kit.Option{{Label: "All gateways"}}, p.gatewayOptions()...)
	chosen := p.gateway.Value()
	if p.state.Settings.Find(chosen) == nil {
		chosen = ""
	}
	p.gateway.Set(chosen)
	if p.drawn = p.state.Catalog; p.leading == nil {
		p.filter()
	} else {
		p.fill()
	}
}

func (w *window) gatewayOptions() (all []kit.Option) {
	for _, g := range w.state.Settings.Gateways {
		all = append(all, kit.Option{Value: g.Name, Label: g.Name})
	}
	return all
}

func (p *modelsPage) filter() {
	p.leading = map[string]bool{}
	for _, m := range p.state.Catalog.Models() {
		if m.Visible() {
			p.leading[m.Slug] = true
		}
	}
	p.table.Rewind()
	p.fill()
}

func (p *modelsPage) fill() {
	all, gateway := p.state.Catalog.Models(), p.gateway.Value()
	found := findModels(all, p.search.Text,
		func(m *catalog.Model) bool { return gateway == "" || m.Gateway == gateway },
		func(m *catalog.Model) bool { return p.leading[m.Slug] })
	empty := noMatch
	if len(all) == 0 {
		empty = func() kit.Object {
			return kit.Empty(kit.Cube, "No models yet", "Models appear here when a gateway lists them. If yours has no list, add one by its id.")
		}
	}
	p.table.SetItems(found, empty)
	visible := 0
	for _, m := range found {
		if m.Visible() {
			visible++
		}
	}
	p.summary.Set(joined(count(len(found), "model"), fmt.Sprint(visible, " shown in Codex's picker")))
}

func (p *modelsPage) setVisible(m *catalog.Model, visible bool) {
	value := "hide"
	if visible {
		value = "list"
	}
	p.act("", func(ctx context.Context) (app.Notes, error) {
		return p.app.SetModel(ctx, m.Slug, map[string]string{"visibility": value})
	})
}

func (p *modelsPage) refresh() {
	gateways := p.state.Settings.Gateways
	start(p.asking, "Asking "+count(len(gateways), "gateway"), func(ctx context.Context) (struct{}, error) {
		failures := make(chan error)
		for _, g := range gateways {
			go func() { failures <- p.app.Discover(ctx, g.Name) }()
		}
		var err error
		for range gateways {
			err = errors.Join(err, <-failures)
		}
		return struct{}{}, err
	}, func(_ struct{}, err error) {
		if err != nil {
			p.showError(err)
			return
		}
		p.toast("The list is up to date")
	})
}

func (p *modelsPage) add() {
	if len(p.state.Settings.Gateways) == 0 {
		p.open(p.setup(false))
		return
	}
	likely := cmp.Or(p.state.Settings.Find(p.gateway.Value()), p.state.Settings.ActiveGateway(), p.state.Settings.Gateways[0])
	gateway := kit.NewSelect("On gateway", p.gatewayOptions(), likely.Name, func(string) {})
	id := kit.NewEntry("Model id", "")
	idField := kit.NewField("Model id", "Exactly as the gateway names it.", id)
	p.ask(narrowDialog, "Add a model", kit.Column(14, kit.NewField("Gateway", "", gateway), idField), id, "Add", func(d *kit.Dialog) {
		modelID := strings.TrimSpace(id.Text)
		if err := catalog.CheckID(modelID); err != nil {
			idField.SetProblem(sentence(err.Error()))
			return
		}
		slug := gateway.Value() + "/" + modelID
		p.save(plain(func() error { return p.app.AddModel(slug) }), func(err error) {
			if _, problem := problemOf(err); err != nil {
				idField.SetProblem(problem)
				return
			}
			d.Close()
			if m, err := p.state.Model(slug); err == nil {
				p.open(p.modelEditor(m, p.self))
			}
		})
	})
}
