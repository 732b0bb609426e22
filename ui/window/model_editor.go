package window

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// modelEditor shows each value of a model with its origin, and saves each as it is changed.
type modelEditor struct {
	editor  *editor.Editor
	data    *snapshot
	work    *worker
	dialogs *dialogs
	actions *actions
	picker  *modelPicker
	tester  *gatewayTester
	lessons *lessonList
	back    func()

	form       liveForm
	model      *catalog.Model
	values     map[string]catalog.Value
	origins    []func() // each redraws one field's origin
	buttonSlot *kit.Slot
	warning    *kit.Slot
	title      *kit.Text
	protocol   *kit.Text
}

func (p *modelEditor) build(m *catalog.Model) page {
	p.form.work = p.work
	p.buttonSlot, p.warning, p.title = kit.NewSlot(), kit.NewSlot(), kit.Title("")
	p.protocol = kit.Small("").Wrap()
	p.setModel(m)
	isPrice := func(f catalog.Field) bool { return f.Kind == catalog.Price }
	return page{
		section: modelsSection,
		view: scrollingPage(subpageHead(p.back, p.title, m.Slug, p.buttonSlot),
			p.warning,
			p.list(func(f catalog.Field) bool { return !f.Advanced && !isPrice(f) }),
			p.protocol,
			kit.Section(i18n.T("Prices"), p.list(isPrice)),
			p.lessons.view,
			kit.Column(8,
				kit.NewDisclosure(i18n.T("Advanced"), func() kit.Object { return p.list(func(f catalog.Field) bool { return f.Advanced && !f.Quirk }) }),
				kit.NewDisclosure(i18n.T("Quirks"), func() kit.Object { return p.list(func(f catalog.Field) bool { return f.Quirk }) }))),
		update:  p.update,
		unsaved: p.form.unsaved,
		escape:  p.back,
	}
}

func (p *modelEditor) setModel(m *catalog.Model) {
	p.model, p.values = m, map[string]catalog.Value{}
	for _, value := range m.Values() {
		p.values[value.Field.Name] = value
	}
}

func (p *modelEditor) update() {
	m, err := p.data.state.Model(p.model.Slug)
	if err != nil {
		p.warning.Draw(func() kit.Object { return errorBanner(i18n.T("This model has been removed.")) }, "gone")
		return
	}
	if m != p.model {
		p.setModel(m)
		p.form.follow()
	}
	for _, redraw := range p.origins {
		redraw()
	}
	p.title.Set(m.DisplayName)
	p.protocol.Set(protocolText(p.data.state.WireOf(m)))
	active := m == p.data.state.Catalog.Active()
	p.buttonSlot.Draw(func() kit.Object { return p.buttons(active) }, active)
	advice := windowAdvice(m)
	p.warning.Draw(func() kit.Object { return warningBanner(advice) }, advice)
	p.lessons.update(func(l profile.Lesson) bool { return l.Gateway == m.Gateway && (l.Model == m.ID || l.Model == "") })
}

func protocolText(choice catalog.WireChoice) string {
	return i18n.T("Requests use %s, because %s.", choice.Wire, i18n.Lookup(choice.Reason))
}

// windowAdvice is what the user should check about a model, or "".
func windowAdvice(m *catalog.Model) string {
	if _, known := m.Window(); !known {
		return i18n.T("The gateway does not report this model's context window, so Patchbay has to guess. Enter the real size, so that Codex compacts at the right time.")
	}
	return words.Sentence(m.Warning)
}

func (p *modelEditor) buttons(active bool) kit.Object {
	slug := p.model.Slug
	use := kit.Object(kit.Primary(i18n.T("Use this model"), func() { p.actions.use(slug) }))
	if active {
		use = kit.NewBadge(i18n.T("Active"), kit.Accent)
	}
	return kit.Row(8, use, kit.Secondary(i18n.T("Test"), func() { p.tester.open(slug) }), moreButton(i18n.T("More"), func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			{Label: i18n.T("Copy its name for Codex"), Action: func() { p.dialogs.copy(i18n.T("Name copied"), slug) }},
			{Label: i18n.T("Reset every field…"), Disabled: !p.model.Edited, Action: p.resetAll},
			{Label: i18n.T("Remove…"), Disabled: p.model.Listed, Action: p.remove},
		}
	}))
}

func (p *modelEditor) resetAll() {
	slug := p.model.Slug
	p.dialogs.confirm(i18n.T("Reset every field?"), i18n.T("All your values for %s are removed, and the detected ones return.", slug), i18n.T("Reset"), func() {
		p.work.saveAndReport("", plain(func() error { return p.editor.ResetModel(slug) }))
	})
}

func (p *modelEditor) remove() {
	slug := p.model.Slug
	p.dialogs.confirm(i18n.T("Remove this model?"), i18n.T("%s and your values for it are removed.", slug), i18n.T("Remove"), func() {
		p.work.save(plain(func() error { return p.editor.RemoveModel(slug) }), func(err error) {
			if err != nil {
				p.dialogs.showError(err)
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
	f.Label, f.Help = i18n.Lookup(f.Label), i18n.Lookup(f.Help)
	in := &input{name: f.Name, stored: func() string { return p.values[f.Name].Text }}
	origin := kit.NewBadge("", kit.Muted)
	reset := kit.IconButton(i18n.T("Reset %s", f.Label), kit.Undo, func() { p.reset(in, f) })
	in.field = kit.NewSetting(f.Label, f.Help, kit.Row(4, reset, p.control(in, f)), origin)
	redraw := func() {
		value := p.values[f.Name]
		origin.Set(originText(value))
		kit.SetVisible(reset, value.Origin == catalog.FromUser)
	}
	redraw()
	p.origins = append(p.origins, redraw)
	return p.form.add(in)
}

func originText(v catalog.Value) (string, kit.Tone) {
	switch v.Origin {
	case catalog.FromUser:
		return i18n.T("Yours"), kit.Accent
	case catalog.FromGateway:
		return i18n.T("From the gateway"), kit.Muted
	case catalog.FromLesson:
		return i18n.T("Learned from an overflow"), kit.Muted
	case catalog.FromBundle:
		if v.Date != "" {
			return i18n.T("Price on %s", v.Date), kit.Muted
		}
		return i18n.T("Built-in data"), kit.Muted
	case catalog.FromFamily:
		return i18n.T("Model family"), kit.Muted
	case catalog.FromPreset:
		return i18n.T("Preset"), kit.Muted
	}
	if v.Field.Name == "context_window" {
		return i18n.T("Not detected"), kit.Warn
	}
	return i18n.T("Default"), kit.Faint
}

func (p *modelEditor) control(in *input, f catalog.Field) kit.Object {
	slug := p.model.Slug
	store := func(ctx context.Context, value string) (editor.Notes, error) {
		// An emptied box means the detected value, unless empty is a value of this field.
		if _, err := f.Parse(value); err != nil && strings.TrimSpace(value) == "" {
			return nil, p.editor.ResetModel(slug, f.Name)
		}
		return p.editor.SetModel(ctx, slug, map[string]string{f.Name: value})
	}
	switch {
	case f.Kind == catalog.Bool:
		return p.form.check(in, f.Label, store)
	case f.Kind == catalog.Choice || f.Kind == catalog.List && f.Choices != nil:
		return p.form.choice(in, kit.NewSelect(f.Label, choicesOf(f), "", nil), store)
	case f.Kind == catalog.LongText:
		in.control = new(heldText)
		return kit.Secondary(i18n.T("Edit…"), func() { p.editLongText(in, f, store) })
	case f.Name == "auto_review_model_override":
		return p.form.choice(in, p.picker.newSelect(f.Label, i18n.T("Not set"), anyModel), store)
	}
	entry := kit.NewEntry(f.Label, i18n.T("Not set"))
	box := p.form.entry(in, entry, store)
	if f.Name != "fallback" {
		return box
	}
	return kit.Sized(controlWidth, 0, kit.Row(4, kit.Grow(entry), kit.IconButton(i18n.T("Add a fallback"), kit.Plus, func() {
		p.picker.pick(i18n.T("Add a fallback"), "", func(m *catalog.Model) bool { return m.Slug != slug }, func(chosen string) {
			entry.Set(strings.TrimLeft(entry.Text+","+chosen, ","))
			entry.OnDone(entry.Text)
		})
	})))
}

func choicesOf(f catalog.Field) []kit.Option {
	switch f.Name {
	case "visibility":
		return []kit.Option{{Value: "list", Label: i18n.T("Shown")}, {Value: "hide", Label: i18n.T("Hidden")}}
	case "input_modalities":
		return []kit.Option{{Value: "text", Label: i18n.T("Text")}, {Value: "text,image", Label: i18n.T("Text and images")}}
	}
	choices := options(f.Choices)
	if _, err := f.Parse(""); err == nil {
		choices = slices.Insert(choices, 0, kit.Option{Label: i18n.T("Not set")})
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
		p.work.save(func(ctx context.Context) (editor.Notes, error) { return store(ctx, text) }, func(err error) {
			_, why := problemOf(err)
			problem.Say(why)
			if err == nil {
				d.Close()
			}
		})
	}
	cancel := func() { p.dialogs.confirmDiscard(d.Unsaved(), d.Close) }
	body := kit.Pad(4, kit.DialogMargin, kit.Column(6, kit.Grow(area), problem))
	d = p.dialogs.screen.ShowSheet(wideDialog, f.Label, body, kit.Secondary(i18n.T("Cancel"), cancel), kit.Primary(i18n.T("Save"), save))
	d.OnEscape, d.Unsaved = cancel, func() bool { return area.Text != in.saved }
	p.dialogs.focus(area)
}

func (p *modelEditor) reset(in *input, f catalog.Field) {
	slug := p.model.Slug
	reset := func() {
		in.revert()
		p.work.saveAndReport("", plain(func() error { return p.editor.ResetModel(slug, f.Name) }))
	}
	if f.Kind == catalog.LongText {
		p.dialogs.confirm(i18n.T("Reset %s?", strings.ToLower(f.Label)), i18n.T("Your text is removed."), i18n.T("Reset"), reset)
		return
	}
	reset()
}
