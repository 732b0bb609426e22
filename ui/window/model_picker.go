package window

import (
	"slices"
	"strings"

	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// modelPicker is the dialog in which the user chooses a model.
type modelPicker struct {
	data    *snapshot
	dialogs *dialogs
	use     func(slug string) // makes a model active
}

// pick lets the user search among the models that suit, those in Codex's
// picker first. If none is not empty, it labels a button that chooses no model.
func (p *modelPicker) pick(title, none string, suits modelFilter, chosen func(slug string)) {
	var d *kit.Dialog
	choose := func(slug string) { d.Close(); chosen(slug) }
	table := kit.NewTable(44, func() (kit.Object, func(*catalog.Model)) {
		name, slug, size, active := kit.Body(""), kit.Small(""), kit.Small("").Right(), kit.NewBadge(i18n.T("Active"), kit.Accent)
		return kit.Row(12, kit.Grow(kit.Column(0, kit.Row(8, name, active), slug)), kit.Sized(70, 0, size)), func(m *catalog.Model) {
			name.Set(m.DisplayName)
			kit.SetVisible(active, m.Slug == p.data.state.ActiveSlug())
			slug.Set(modelDetail(m))
			size.Set(windowText(m)).In(windowTone(m, kit.Muted))
		}
	}, func(m *catalog.Model) { choose(m.Slug) })
	find := func(query string) {
		table.Rewind()
		table.SetItems(findModels(p.data.state.Catalog.Models(), query, suits, (*catalog.Model).Visible), noMatch)
	}
	search := kit.NewSearch(i18n.T("Search models"), find)
	search.Keys = table.Steer
	buttons := []kit.Object{kit.Secondary(i18n.T("Cancel"), func() { d.Close() })}
	if none != "" {
		buttons = slices.Insert(buttons, 0, kit.Object(kit.Secondary(none, func() { choose("") })))
	}
	body := kit.Column(8, kit.Pad(4, kit.DialogMargin, search), kit.Grow(kit.Pad(0, 10, kit.Sized(0, 300, table))))
	d = p.dialogs.screen.ShowSheet(520, title, body, buttons...)
	find("")
	p.dialogs.focus(search)
}

func (p *modelPicker) pickActive() { p.pick(i18n.T("Choose the active model"), "", anyModel, p.use) }

// newSelect returns a Select that opens the picker in place of a menu.
func (p *modelPicker) newSelect(label, none string, suits modelFilter) *kit.Select {
	choice := kit.NewSelect(label, []kit.Option{{Label: none}}, "", nil)
	choice.OnOpen = func() { p.pick(label, none, suits, choice.Choose) }
	return choice
}

type modelFilter func(*catalog.Model) bool

func anyModel(*catalog.Model) bool { return true }

// findModels keeps the models that suit and match query, with those that lead first.
func findModels(models []*catalog.Model, query string, suits, leads modelFilter) []*catalog.Model {
	var first, rest []*catalog.Model
	for _, m := range models {
		switch {
		case !suits(m) || !matches(query, m.DisplayName, m.Slug):
		case leads(m):
			first = append(first, m)
		default:
			rest = append(rest, m)
		}
	}
	return append(first, rest...)
}

// matches reports whether each word of query is in one of the texts, in any case.
func matches(query string, texts ...string) bool {
	if query == "" {
		return true
	}
	all := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(all, word) })
}

func noMatch() kit.Object {
	return kit.Empty(kit.Search, i18n.T("Nothing matches"), i18n.T("Try fewer or shorter words."))
}
