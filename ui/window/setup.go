package window

import (
	"context"
	"slices"
	"strings"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

const setupWidth = 640

// setupFlow adds a gateway. On the first run it fills the window and goes on to Codex.
type setupFlow struct {
	*window
	firstRun bool
	start    page
}

// choosePage is the first step: the presets, with running local servers ahead of them.
type choosePage struct {
	*setupFlow
	search  *kit.Entry
	tiles   *kit.Slot
	running []catalog.LocalServer
	best    func() // chooses the first tile
	probe   *job
	probed  bool
}

func (w *window) setup(firstRun bool) page {
	p := &choosePage{setupFlow: &setupFlow{window: w, firstRun: firstRun}, tiles: kit.NewSlot(), probe: w.newJob(nil)}
	p.search = kit.NewSearch("Search, or paste a gateway's URL", func(string) { p.draw() })
	custom := kit.Secondary("Custom gateway", func() { w.show(p.connect(settings.Gateway{})) }).With(kit.Plus)
	p.draw()
	title, back := "Add a gateway", func() { w.open(w.gateways()) }
	if firstRun {
		title, back = "Welcome to Patchbay", nil
	}
	p.start = p.step(0, title, "Choose where Codex gets its models.", back,
		kit.Column(0, p.column(2, 10, kit.Row(8, kit.Grow(p.search), custom)), kit.Grow(kit.Scroll(p.column(4, pageMargin, p.tiles)))))
	p.start.first, p.start.enter, p.start.update = p.search, func() { p.best() }, p.update
	return p.start
}

func (f *setupFlow) column(top, bottom float32, o kit.Object) kit.Object {
	if f.firstRun {
		o = kit.Narrow(setupWidth, o)
	}
	return withMargins(top, bottom, o)
}

// step frames one step of the flow.
func (f *setupFlow) step(index int, title, detail string, back func(), body kit.Object) page {
	if !f.firstRun {
		return page{section: gatewaysSection, view: kit.Column(0, subpageHead(back, kit.Title(title), detail), kit.Grow(body)), escape: back}
	}
	head := f.column(26, 18, kit.Row(14, logo(48), kit.Grow(kit.Column(0, kit.Title(title), kit.Body(detail).In(kit.Muted))), kit.Steps(index, 3)))
	return page{view: kit.Column(0, head, kit.Grow(body)), escape: back}
}

func (p *choosePage) update() {
	if p.firstRun && len(p.state.Settings.Gateways) > 0 { // added from the command line
		p.show(p.home())
		return
	}
	if p.probed || p.probe.busy() {
		return
	}
	start(p.probe, "", func(ctx context.Context) ([]catalog.LocalServer, error) {
		return catalog.FindLocal(ctx, p.nearby), nil
	}, func(found []catalog.LocalServer, _ error) {
		if p.running, p.probed = found, true; len(found) > 0 {
			p.draw()
		}
	})
}

func (p *choosePage) draw() {
	query := p.search.Text
	p.best = nil
	var running, hosted, local, custom []kit.Object
	for _, server := range p.running {
		if matches(query, server.Preset.Name) {
			running = append(running, p.tile(server.Preset.Name, joined(hostOf(server.URL), count(server.Models, "model")), server.Preset, server.URL))
		}
	}
	for _, preset := range profile.Presets() {
		switch {
		case !matches(query, slices.Concat([]string{preset.Name, preset.ID}, preset.Aliases)...):
		case preset.Local:
			local = append(local, p.tile(preset.Name, hostOf(preset.URL), preset, preset.URL))
		default:
			hosted = append(hosted, p.tile(preset.Name, hostOf(preset.URL+preset.ExampleURL), preset, preset.URL))
		}
	}
	if strings.ContainsAny(query, ":/") {
		custom = append(custom, p.tile("Use this URL", query, nil, strings.TrimSpace(query)))
	} else if p.best == nil {
		custom = append(custom, p.tile("Another gateway", "Any OpenAI or Anthropic compatible URL", nil, ""))
	}
	groups := kit.Column(14)
	for i, tiles := range [][]kit.Object{running, hosted, local, custom} {
		if len(tiles) > 0 {
			title := []string{"Running on this computer", "Hosted services", "Local servers", "Not in the list"}[i]
			groups.Objects = append(groups.Objects, kit.Section(title, kit.Grid(2, 8, tiles...)))
		}
	}
	p.tiles.Set(groups)
}

func (p *choosePage) tile(name, detail string, preset *profile.Preset, address string) kit.Object {
	g, picture := settings.Gateway{URL: address}, kit.Emblem(kit.Plus, kit.Muted, 32)
	if preset != nil {
		g.Preset, picture = preset.ID, kit.Avatar(preset.ID, 32)
	}
	choose := func() { p.show(p.connect(g)) }
	if p.best == nil {
		p.best = choose
	}
	return kit.Pressable(name, kit.Look{Fill: kit.Surface, HoverFill: kit.AccentSoft, Edge: kit.Line},
		kit.Pad(8, 10, kit.Row(10, picture, kit.Grow(kit.Column(0, kit.Strong(name), kit.Small(detail))))), choose)
}
