package window

import (
	"context"
	"slices"
	"strings"

	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

const setupWidth = 640

// setupFlow adds a gateway. On the first run it fills the window and goes on to Codex.
type setupFlow struct {
	nav      navigation
	firstRun bool
	// These are the three steps.
	start   page
	connect func(settings.Gateway) page
	finish  func(outcome string) page
	// importFrom takes the place of the first two steps. An empty source means the user's own providers.
	importFrom func(source string) page
	toast      func(string)
}

// afterAdding goes on to Codex on the first run, and otherwise back to the list.
func (f *setupFlow) afterAdding(outcome string) {
	if f.firstRun {
		f.nav.show(f.finish(outcome))
		return
	}
	f.nav.show(f.nav.gateways())
	f.toast(outcome)
}

// choosePage is the first step: the presets, with running local servers ahead of them.
type choosePage struct {
	flow   *setupFlow
	data   *snapshot
	probe  *job
	nearby []catalog.LocalServer

	search      *kit.Entry
	tiles       *kit.Slot
	running     []catalog.LocalServer
	chooseFirst func()
	probed      bool
}

func (p *choosePage) build() page {
	flow := p.flow
	p.tiles = kit.NewSlot()
	p.search = kit.NewSearch(i18n.T("Search, or paste a gateway's URL"), p.onSearch)
	custom := kit.Secondary(i18n.T("Custom gateway"), func() { flow.nav.show(flow.connect(settings.Gateway{})) }).With(kit.Plus)
	imports := kit.Secondary(i18n.T("Import…"), func() { flow.nav.show(flow.importFrom("")) })
	p.draw()
	title, back := i18n.T("Add a gateway"), func() { flow.nav.open(flow.nav.gateways()) }
	if flow.firstRun {
		title, back = i18n.T("Welcome to Patchbay"), nil
	}
	start := flow.step(0, title, i18n.T("Choose where Codex gets its models."), back,
		kit.Column(0, flow.column(4, 10, kit.Row(8, kit.Grow(p.search), imports, custom)), kit.Grow(kit.Scroll(flow.column(4, pageMargin, p.tiles)))))
	start.first, start.enter, start.update = p.search, func() { p.chooseFirst() }, p.update
	return start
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
	head := f.column(26, 18, kit.Row(14, logo(48), kit.Grow(kit.Column(0, kit.Title(title), kit.Note(detail))), kit.Steps(index, 3)))
	return page{view: kit.Column(0, head, kit.Grow(body)), escape: back}
}

func (p *choosePage) update() {
	if p.flow.firstRun && len(p.data.state.Settings.Gateways) > 0 { // One was added from the command line.
		p.flow.nav.show(p.flow.nav.home())
		return
	}
	if p.probed || p.probe.busy() {
		return
	}
	startJob(p.probe, "", func(ctx context.Context) ([]catalog.LocalServer, error) {
		return catalog.FindLocal(ctx, p.nearby), nil
	}, func(found []catalog.LocalServer, _ error) {
		p.running, p.probed = found, true
		if len(found) > 0 {
			p.draw()
		}
	})
}

// onSearch takes a pasted link off the screen, since it holds a key.
func (p *choosePage) onSearch(text string) {
	if isWholeLink(text) {
		p.search.Set("")
		p.flow.nav.show(p.flow.importFrom(text))
	}
	p.draw()
}

func (p *choosePage) draw() {
	query := p.search.Text
	p.chooseFirst = nil
	var plan, running, hosted, local, custom []kit.Object
	for _, server := range p.running {
		if matches(query, server.Preset.Name) {
			running = append(running, p.tile(server.Preset.Name, joined(hostOf(server.URL), modelsText(server.Models)), server.Preset, server.URL))
		}
	}
	for _, preset := range profile.Presets() {
		switch {
		case !matches(query, slices.Concat([]string{preset.Name, preset.ID}, preset.Aliases)...):
		case preset.IsPlan():
			plan = append(plan, p.tile(i18n.T("ChatGPT plan"), i18n.T("Uses Codex's login"), preset, preset.URL))
		case preset.Local:
			local = append(local, p.tile(preset.Name, hostOf(preset.URL), preset, preset.URL))
		default:
			hosted = append(hosted, p.tile(preset.Name, hostOf(preset.URL+preset.ExampleURL), preset, preset.URL))
		}
	}
	if strings.ContainsAny(query, ":/") {
		custom = append(custom, p.tile(i18n.T("Use this URL"), query, nil, strings.TrimSpace(query)))
	} else if p.chooseFirst == nil {
		custom = append(custom, p.tile(i18n.T("Another gateway"), i18n.T("Any OpenAI or Anthropic compatible URL"), nil, ""))
	}
	groups := kit.Column(14)
	for i, tiles := range [][]kit.Object{plan, running, hosted, local, custom} {
		if len(tiles) > 0 {
			title := []string{i18n.T("Already yours"), i18n.T("Running on this computer"), i18n.T("Hosted services"), i18n.T("Local servers"), i18n.T("Not in the list")}[i]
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
	choose := func() { p.flow.nav.show(p.flow.connect(g)) }
	if p.chooseFirst == nil {
		p.chooseFirst = choose
	}
	return kit.Tile(name, kit.Pad(8, 10, kit.Row(10, picture, kit.Grow(kit.Column(0, kit.Strong(name), kit.Small(detail))))), choose)
}
