package window

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/search"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// settingsPage has a row for each key of `patchbay set`, and saves each as it is changed.
type settingsPage struct {
	editor    *editor.Editor
	data      *snapshot
	work      *worker
	dialogs   *dialogs
	actions   *actions
	picker    *modelPicker
	codex     *codexCard
	searchKey *storedKeyCheck

	form   liveForm
	keys   []settings.Key // those without a row yet
	search searchRows
	purge  *kit.Button
}

// searchRows are the rows of the web search section, whose order depends on the provider.
type searchRows struct {
	view                         *kit.Slot
	provider, url, key, variable kit.Object
	secret                       *kit.Entry
	removeKey, keyPage           *kit.Link
}

func (p *settingsPage) build() page {
	p.form.work, p.keys, p.search.view = p.work, settings.Keys(), kit.NewSlot()
	p.search.provider, p.search.url, p.search.variable, p.search.key = p.take("search.provider"), p.take("search.url"), p.take("search.key_env"), p.searchKeyRow()
	p.purge = kit.Danger(i18n.T("Remove…"), p.codex.purge)
	general := kit.List(p.loginRow(), p.take("appearance"), p.take("language"))
	models := kit.List(append(p.takeAll(func(k settings.Key) bool { return k.Kind == settings.Slug }), p.take("budget"), p.take("show_codex_models"), p.take("model_data.update"), p.take("model_data.url"))...)
	help := kit.List(p.take("capture"),
		kit.NewSetting(i18n.T("Diagnostics"), i18n.T("A report to attach to a bug. It holds no key and no prompt."), kit.Secondary(i18n.T("Copy diagnostics"), p.actions.copyDiagnostics).With(kit.Copy)))
	rest := kit.List(p.takeAll(func(settings.Key) bool { return true })...)
	return page{
		section: settingsSection,
		view: scrollingPage(pageHead(i18n.T("Settings")),
			kit.Section(i18n.T("General"), general),
			kit.Section(i18n.T("Models"), models),
			kit.Section(i18n.T("Web search"), p.search.view),
			kit.Section(i18n.T("Proxy"), rest),
			kit.Section(i18n.T("Troubleshooting"), help),
			kit.Section(i18n.T("Leaving"), kit.List(
				kit.NewSetting(i18n.T("Quit Patchbay"), i18n.T("Stops the proxy. Closing this window does not."), kit.Secondary(i18n.T("Quit"), p.actions.quit)),
				kit.NewSetting(i18n.T("Remove Patchbay from Codex"), i18n.T("Takes Patchbay out of Codex's configuration. Do this before you delete the app."), p.purge)))),
		update:  p.update,
		unsaved: p.form.unsaved,
	}
}

func (p *settingsPage) update() {
	p.form.follow()
	p.purge.SetEnabled(p.data.codex.HasProvider || p.data.codex.Configured)
	s := p.data.state.Settings.Search
	provider, err := search.FindProvider(s.Provider)
	placeholder := i18n.T("Paste your key")
	if s.KeyStored {
		p.searchKey.update(s.Credential, p.update)
		placeholder = p.searchKey.placeholder()
	}
	if p.search.secret.PlaceHolder != placeholder {
		p.search.secret.SetPlaceHolder(placeholder)
	}
	kit.SetVisible(p.search.removeKey, s.KeyStored)
	kit.SetVisible(p.search.keyPage, !s.KeyStored && provider.KeyPage != "")
	p.search.view.Draw(func() kit.Object {
		switch {
		case err != nil:
			return kit.List(p.search.provider)
		case provider.NeedsKey:
			return kit.List(p.search.provider, p.search.key, p.search.variable, p.search.url)
		}
		return kit.List(p.search.provider, p.search.url, p.search.key, p.search.variable)
	}, s.Provider)
}

// takeAll returns the rows of the remaining keys that match.
func (p *settingsPage) takeAll(matches func(settings.Key) bool) (rows []kit.Object) {
	for _, key := range slices.Clone(p.keys) {
		if matches(key) {
			rows = append(rows, p.take(key.Name))
		}
	}
	return rows
}

// take returns the row of a key, which then no longer waits for one.
func (p *settingsPage) take(name string) kit.Object {
	i := slices.IndexFunc(p.keys, func(k settings.Key) bool { return k.Name == name })
	key := p.keys[i]
	p.keys = slices.Delete(p.keys, i, i+1)
	key.Label, key.Help = i18n.Lookup(key.Label), i18n.Lookup(key.Help)
	in := &input{name: name, stored: func() string { return key.Get(p.data.state.Settings) }}
	store := func(ctx context.Context, value string) (editor.Notes, error) {
		notes, err := p.editor.Set(ctx, name, value)
		if name == "search.provider" {
			notes = nil // They ask for what the next rows ask for.
		}
		return notes, err
	}
	var box kit.Object
	switch key.Kind {
	case settings.Bool:
		box = p.form.check(in, key.Label, store)
	case settings.Choice:
		box = p.form.choice(in, kit.NewSelect(key.Label, namedChoices(key.Choices), "", nil), store)
	case settings.Slug:
		suits := anyModel
		if name == "vision_model" {
			suits = (*catalog.Model).SeesImages
		}
		box = p.form.choice(in, p.picker.newSelect(key.Label, i18n.T("None"), suits), store)
	case settings.Period:
		key.Help = i18n.T("Saves requests and answers, prompts included, for the request inspector")
		in.stored = p.captureText
		box = p.form.choice(in, kit.NewSelect(key.Label, []kit.Option{
			{Value: "off", Label: i18n.T("Off")}, {Value: "15m", Label: i18n.T("For 15 minutes")}, {Value: "1h", Label: i18n.T("For an hour")}, {Value: "24h", Label: i18n.T("For a day")},
		}, "", nil), store)
	default:
		box = p.form.entry(in, kit.NewEntry(key.Label, placeholderOf(key)), store)
	}
	in.field = kit.NewSetting(key.Label, key.Help, box)
	return p.form.add(in)
}

// placeholderOf says what holds while a box is empty.
func placeholderOf(key settings.Key) string {
	if key.Default == "" {
		return i18n.T("Not set")
	}
	return i18n.T("%s (default)", key.Default)
}

func (p *settingsPage) captureText() string {
	if until := p.data.state.Settings.CaptureUntil; time.Now().Before(until) {
		return i18n.T("On until %s", until.Local().Format("15:04"))
	}
	return "off"
}

func namedChoices(values []string) []kit.Option {
	names := map[string]string{
		"off": i18n.T("Off"), "daily": i18n.T("Every day"), "system": i18n.T("System"), "light": i18n.T("Light"), "dark": i18n.T("Dark"),
		"en": "English", "zh": i18n.T("Simplified Chinese"),
	}
	choices := options(values)
	for i, choice := range choices {
		choices[i].Label = cmp.Or(names[choice.Value], words.Sentence(choice.Value))
		if provider, err := search.FindProvider(choice.Value); err == nil {
			choices[i].Label = provider.Name
		}
	}
	return choices
}

func (p *settingsPage) loginRow() kit.Object {
	label := i18n.T("Start at login")
	in := &input{stored: func() string { return strconv.FormatBool(p.data.login) }}
	in.field = kit.NewSetting(label, i18n.T("Keeps the tray icon at hand. Codex also starts Patchbay when it needs it"), p.form.check(in, label,
		func(_ context.Context, on string) (editor.Notes, error) {
			return nil, p.editor.SetStartAtLogin(on == "true")
		}))
	return p.form.add(in)
}

func (p *settingsPage) searchKeyRow() kit.Object {
	in := &input{stored: func() string { return "" }}
	p.search.secret = kit.NewSecret(i18n.T("Search key"), "")
	p.search.keyPage = kit.NewLink(i18n.T("Get a key"), func() {
		provider, _ := search.FindProvider(p.data.state.Settings.Search.Provider) // The link is hidden if there is none.
		p.dialogs.browse(provider.KeyPage)
	})
	p.search.removeKey = kit.NewLink(i18n.T("Remove"), func() {
		p.work.saveAndReport(i18n.T("Key removed"), func(ctx context.Context) (editor.Notes, error) { return p.editor.SetSearchKey(ctx, "") })
	})
	in.field = kit.NewSetting(i18n.T("Search key"), i18n.T("Kept in the keychain"), kit.Row(8, p.search.keyPage, p.search.removeKey, p.form.entry(in, p.search.secret, p.replaceSearchKey)))
	return p.form.add(in)
}

// replaceSearchKey ignores a blank box: only Remove removes a key.
func (p *settingsPage) replaceSearchKey(ctx context.Context, key string) (editor.Notes, error) {
	if strings.TrimSpace(key) == "" {
		return nil, nil
	}
	return p.editor.SetSearchKey(ctx, key)
}
