package window

import "patchbay/ui/window/kit"

const sidebarWidth = 188

// The sections of the sidebar.
const (
	homeSection     = "Home"
	gatewaysSection = "Gateways"
	modelsSection   = "Models"
	activitySection = "Activity"
	usageSection    = "Usage"
	settingsSection = "Settings"
	aboutSection    = "About"
)

// sidebar leads to each page, and always shows how the proxy is doing.
type sidebar struct {
	*window
	view   kit.Object
	links  []*kit.Button
	status *kit.Slot
}

func (w *window) newSidebar() *sidebar {
	s := &sidebar{window: w, status: kit.NewSlot()}
	link := func(section string, glyph kit.Glyph, build func() page) kit.Object {
		s.links = append(s.links, kit.NavLink(section, glyph, func() { w.open(build()) }))
		return s.links[len(s.links)-1]
	}
	column := kit.Column(2,
		kit.Inset(10, 0, 16, 7, kit.Row(9, logo(28), kit.Heading("Patchbay"))),
		link(homeSection, kit.Home, w.home),
		link(gatewaysSection, kit.Plug, w.gateways),
		link(modelsSection, kit.Cube, w.models),
		link(activitySection, kit.Pulse, w.activity),
		link(usageSection, kit.Bars, w.usage),
		kit.Grow(),
		link(settingsSection, kit.Sliders, w.settings),
		link(aboutSection, kit.Info, w.about),
		kit.Pad(8, 0, kit.Rule()),
		kit.Sized(0, 36, kit.Pad(0, 14, s.status)))
	s.view = kit.Sized(sidebarWidth, 0, kit.Panes(0, kit.Grow(kit.Fill(kit.Sidebar, kit.Inset(16, 10, 12, 10, column))), kit.Rule()))
	return s
}

func (s *sidebar) update() {
	for _, link := range s.links {
		link.SetCurrent(link.Name == s.page.section)
	}
	if !s.heard {
		return
	}
	h := s.health()
	s.status.Draw(func() kit.Object {
		return kit.Row(14, kit.Dot(h.tone), kit.Grow(kit.Column(0, kit.Small(h.title).In(kit.Ink), kit.Small(s.state.Settings.Listen))))
	}, h.title, s.state.Settings.Listen)
}
