package window

import (
	"patchbay/app/product"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

const sidebarWidth = 188

// sidebar leads to each page, and always shows how the proxy is doing.
type sidebar struct {
	data     *snapshot
	health   *healthReport
	sections func() []section
	open     func(page)

	view    kit.Object
	links   *kit.Slot
	buttons map[string]*kit.Button // by section
	status  *kit.Slot
}

func (w *window) newSidebar() *sidebar {
	s := &sidebar{data: w.data, health: w.healthReport(), sections: w.sections, open: w.open, links: kit.NewSlot(), status: kit.NewSlot()}
	column := kit.Column(2,
		kit.Inset(10, 0, 16, 7, kit.Row(9, logo(28), kit.Heading(product.Name))),
		kit.Grow(s.links),
		kit.Pad(8, 0, kit.Rule()),
		kit.Inset(0, 0, 2, 12, s.status))
	s.view = kit.Sized(sidebarWidth, 0, kit.Panes(0, kit.Grow(kit.Fill(kit.Sidebar, kit.Inset(16, 10, 12, 10, column))), kit.Rule()))
	return s
}

func (s *sidebar) buildLinks() kit.Object {
	column := kit.Column(2)
	s.buttons = map[string]*kit.Button{}
	for _, entry := range s.sections() {
		if entry.id == settingsSection {
			column.Objects = append(column.Objects, kit.Grow())
		}
		s.buttons[entry.id] = kit.Flat(entry.label, func() { s.open(entry.build()) }).With(entry.glyph)
		column.Objects = append(column.Objects, s.buttons[entry.id])
	}
	return column
}

func (s *sidebar) update(current string) {
	s.links.Draw(s.buildLinks, i18n.Chinese())
	for id, button := range s.buttons {
		fill := kit.Clear
		if id == current {
			fill = kit.AccentSoft
		}
		button.SetBacking(fill, kit.Clear)
	}
	h, address := healthSummary{tone: kit.Faint, label: " "}, s.data.state.Settings.Listen
	if s.data.heard {
		h = s.health.current()
	}
	s.status.Draw(func() kit.Object {
		return kit.Row(10, kit.Dot(h.tone), kit.Grow(kit.Column(0, kit.Small(h.label).In(kit.Ink).Wrap(), kit.Small(address))))
	}, h.label, h.tone, address)
}
