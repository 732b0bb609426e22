package window

import (
	"context"
	"slices"
	"strings"

	"patchbay/app"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

// modelEditor shows each value of a model with its origin, and saves each as it is changed.
type modelEditor struct {
	*window
	form
	model   *catalog.Model
	values  map[string]catalog.Value
	origins []func() // each redraws one field's origin
	actions *kit.Slot
	warning *kit.Slot
	learned *kit.Slot
	title   *kit.Text
	back    func()
}

func (w *window) modelEditor(m *catalog.Model, parent page) page {
	p := &modelEditor{window: w, actions: kit.NewSlot(), warning: kit.NewSlot(), learned: kit.NewSlot(), title: kit.Title("")}
	p.back = func() { w.open(parent) }
	p.adopt(m)
	isPrice := func(f catalog.Field) bool { return f.Kind == catalog.Price }
	return page{
		section: modelsSection,
		view: scrollingPage(subpageHead(p.back, p.title, m.Slug, p.actions),
			p.warning,
			p.list(func(f catalog.Field) bool { return !f.Advanced && !isPrice(f) }),
			kit.Section("Prices", p.list(isPrice)),
			p.learned,
			kit.Column(8,
				kit.NewDisclosure("Advanced", func() kit.Object { return p.list(func(f catalog.Field) bool { return f.Advanced && !f.Quirk }) }),
				kit.NewDisclosure("Quirks", func() kit.Object { return p.list(func(f catalog.Field) bool { return f.Quirk }) }))),
		update:  p.update,
		unsaved: p.unsaved,
		escape:  p.back,
	}
}

func (p *modelEditor) adopt(m *catalog.Model) {
	p.model, p.values = m, map[string]catalog.Value{}
	for _, value := range m.Values() {
		p.values[value.Field.Name] = value
	}
}

func (p *modelEditor) update() {
	m, err := p.state.Model(p.model.Slug)
	if err != nil {
		p.warning.Draw(func() kit.Object { return errorBanner("This model has been removed.") }, "gone")
		return
	}
	if m != p.model {
		p.adopt(m)
		p.follow()
	}
	for _, redraw := range p.origins {
		redraw()
	}
	p.title.Set(m.DisplayName)
	active := m == p.state.Catalog.Active()
	p.actions.Draw(func() kit.Object { return p.buttons(active) }, active)
	advice := windowAdvice(m)
	p.warning.Draw(func() kit.Object { return warningBanner(advice) }, advice)
	p.drawLessons(p.learned, func(l profile.Lesson) bool { return l.Gateway == m.Gateway && (l.Model == m.ID || l.Model == "") })
}

// windowAdvice is what the user should check about a model, or "".
func windowAdvice(m *catalog.Model) string {
	if _, known := m.Window(); !known {
		return "The gateway does not report this model's context window, so Patchbay has to guess. Enter the real size, so that Codex compacts at the right time."
	}
	return m.Warning
}

func (p *modelEditor) buttons(active bool) kit.Object {
	slug := p.model.Slug
	use := kit.Object(kit.Primary("Use this model", func() { p.use(slug) }))
	if active {
		use = kit.NewBadge("Active", kit.AccentInk)
	}
	return kit.Row(8, use, kit.Secondary("Test", func() { p.test(slug) }), moreButton("More", func() []kit.MenuItem {
		return []kit.MenuItem{
			{Label: "Copy its name for Codex", Action: func() { p.copy("Name", slug) }},
			{Label: "Reset every field…", Disabled: !p.model.Edited, Action: p.resetAll},
			{Label: "Remove…", Disabled: p.model.Listed, Action: p.remove},
		}
	}))
}

func (p *modelEditor) resetAll() {
	slug := p.model.Slug
	p.confirm("Reset every field?", "All your values for "+slug+" are removed, and the detected ones return.", "Reset", func() {
		p.act("", plain(func() error { return p.app.ResetModel(slug) }))
	})
}

func (p *modelEditor) remove() {
	slug := p.model.Slug
	p.confirm("Remove this model?", slug+" and your values for it are removed.", "Remove", func() {
		p.save(plain(func() error { return p.app.RemoveModel(slug) }), func(err error) {
			if err != nil {
				p.showError(err)
				return
			}
			p.back()
		})
	})
}

func (p *modelEditor) list(belongs func(catalog.Field) bool) kit.Object {
	var rows []kit.Object
	for _, field := range catalog.Fields() {
		if belongs(field) {
			rows = append(rows, p.row(field))
		}
	}
	return kit.List(rows...)
}

func (p *modelEditor) row(f catalog.Field) kit.Object {
	in := &input{name: f.Name, stored: func() string { return p.values[f.Name].Text }}
	origin := kit.NewBadge("", kit.Muted)
	reset := kit.IconButton("Reset "+f.Label, kit.Undo, func() { p.reset(in, f) })
	in.field = kit.NewSetting(f.Label, f.Help, kit.Row(4, reset, p.control(in, f)), origin)
	redraw := func() {
		value := p.values[f.Name]
		origin.Set(originText(value))
		kit.SetVisible(reset, value.Origin == catalog.FromUser)
	}
	redraw()
	p.origins = append(p.origins, redraw)
	return p.add(in)
}

func originText(v catalog.Value) (string, kit.Tone) {
	switch v.Origin {
	case catalog.FromUser:
		return "Yours", kit.AccentInk
	case catalog.FromGateway:
		return "From the gateway", kit.Muted
	case catalog.FromBundle:
		return "Built-in data", kit.Muted
	case catalog.FromFamily:
		return "Model family", kit.Muted
	case catalog.FromPreset:
		return "Preset", kit.Muted
	}
	if v.Field.Name == "context_window" {
		return "Not detected", kit.Warn
	}
	return "Default", kit.Faint
}

func (p *modelEditor) control(in *input, f catalog.Field) kit.Object {
	slug := p.model.Slug
	store := func(ctx context.Context, value string) (app.Notes, error) {
		// An emptied box means the detected value, unless empty is a value of this field.
		if _, err := f.Parse(value); err != nil && strings.TrimSpace(value) == "" {
			return nil, p.app.ResetModel(slug, f.Name)
		}
		return p.app.SetModel(ctx, slug, map[string]string{f.Name: value})
	}
	switch {
	case f.Kind == catalog.Bool:
		return p.liveSwitch(in, f.Label, store)
	case f.Kind == catalog.Choice || f.Kind == catalog.List && f.Choices != nil:
		return p.liveSelect(in, kit.NewSelect(f.Label, choicesOf(f), "", nil), store)
	case f.Kind == catalog.LongText:
		in.control = new(heldText)
		return kit.Secondary("Edit…", func() { p.editLongText(in, f, store) })
	case f.Name == "auto_review_model_override":
		return p.liveSelect(in, p.modelSelect(f.Label, "Not set", anyModel), store)
	}
	entry := kit.NewEntry(f.Label, "Not set")
	box := p.liveEntry(in, entry, store)
	if f.Name != "fallback" {
		return box
	}
	return kit.Sized(controlWidth, 0, kit.Row(4, kit.Grow(entry), kit.IconButton("Add a fallback", kit.Plus, func() {
		p.pickModel("Add a fallback", "", func(m *catalog.Model) bool { return m.Slug != slug }, func(chosen string) {
			entry.Set(strings.TrimLeft(entry.Text+","+chosen, ","))
			entry.OnDone(entry.Text)
		})
	})))
}

func choicesOf(f catalog.Field) []kit.Option {
	switch f.Name {
	case "visibility":
		return []kit.Option{{Value: "list", Label: "Shown"}, {Value: "hide", Label: "Hidden"}}
	case "input_modalities":
		return []kit.Option{{Value: "text", Label: "Text"}, {Value: "text,image", Label: "Text and images"}}
	}
	choices := options(f.Choices)
	if _, err := f.Parse(""); err == nil {
		choices = slices.Insert(choices, 0, kit.Option{Label: "Not set"})
	}
	return choices
}

// heldText is the control of a value that is edited in a dialog.
type heldText struct{ text string }

func (h *heldText) Value() string   { return h.text }
func (h *heldText) Set(text string) { h.text = text }

func (p *modelEditor) editLongText(in *input, f catalog.Field, store storer) {
	area := kit.NewArea(f.Label, "", 16)
	area.Set(in.saved)
	problem := kit.Small("").In(kit.Bad).Wrap().Say("")
	var d *kit.Dialog
	save := func() {
		text := area.Text
		p.save(func(ctx context.Context) (app.Notes, error) { return store(ctx, text) }, func(err error) {
			_, why := problemOf(err)
			if problem.Say(why); err == nil {
				d.Close()
			}
		})
	}
	cancel := func() { p.unlessUnsaved(d.Unsaved(), d.Close) }
	body := kit.Pad(2, 22, kit.Column(6, kit.Grow(area), problem))
	d = kit.ShowSheet(p.canvas, wideDialog, f.Label, body, kit.Secondary("Cancel", cancel), kit.Primary("Save", save))
	d.OnEscape, d.Unsaved = cancel, func() bool { return area.Text != in.saved }
	p.focus(area)
}

func (p *modelEditor) reset(in *input, f catalog.Field) {
	slug := p.model.Slug
	reset := func() {
		in.revert()
		p.act("", plain(func() error { return p.app.ResetModel(slug, f.Name) }))
	}
	if f.Kind == catalog.LongText {
		p.confirm("Reset "+strings.ToLower(f.Label)+"?", "Your text is removed.", "Reset", reset)
		return
	}
	reset()
}
