package window

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"patchbay/app"
	"patchbay/app/settings"
	"patchbay/proxy/catalog"
	"patchbay/proxy/search"
	"patchbay/ui/window/kit"
)

// settingsPage has a row for each key of `patchbay set`, and saves each as it is changed.
type settingsPage struct {
	*window
	form
	keys        []settings.Key // those without a row yet
	searchRows  *kit.Slot
	provider    kit.Object
	searchURL   kit.Object
	searchKey   kit.Object
	searchEnv   kit.Object
	secret      *kit.Entry
	dropKey     *kit.Button
	keyPage     *kit.Button
	purge, quit *kit.Button
}

func (w *window) settings() page {
	p := &settingsPage{window: w, keys: settings.Keys(), searchRows: kit.NewSlot()}
	p.provider, p.searchURL, p.searchEnv, p.searchKey = p.take("search.provider"), p.take("search.url"), p.take("search.key_env"), p.searchKeyRow()
	p.purge, p.quit = kit.Danger("Remove…", w.purgeCodex), kit.Secondary("Quit", w.quit)
	general := kit.List(p.loginRow(), p.take("appearance"))
	models := kit.List(p.take("vision_model"), p.take("auto_review_model"), p.take("show_codex_models"))
	help := kit.List(p.take("capture"),
		kit.NewSetting("Diagnostics", "A report to attach to a bug. It holds no key and no prompt.", kit.Secondary("Copy diagnostics", w.copyDiagnostics).With(kit.Copy)))
	var rest []kit.Object
	for len(p.keys) > 0 {
		rest = append(rest, p.take(p.keys[0].Name))
	}
	return page{
		section: settingsSection,
		view: scrollingPage(pageHead("Settings"),
			kit.Section("General", general),
			kit.Section("Models", models),
			kit.Section("Web search", p.searchRows),
			kit.Section("Proxy", kit.List(rest...)),
			kit.Section("Troubleshooting", help),
			kit.Section("Leaving", kit.List(
				kit.NewSetting("Quit Patchbay", "Stops the proxy. Closing this window does not.", p.quit),
				kit.NewSetting("Remove Patchbay from Codex", "Takes Patchbay out of Codex's configuration. Do this before you delete the app.", p.purge)))),
		update:  p.update,
		unsaved: p.unsaved,
	}
}

func (p *settingsPage) update() {
	p.follow()
	p.purge.SetEnabled(p.codex.HasProvider || p.codex.Configured)
	s := p.state.Settings.Search
	provider, err := search.FindProvider(s.Provider)
	placeholder := "Paste your key"
	if s.KeyStored {
		placeholder = "Saved in the keychain"
	}
	if p.secret.PlaceHolder != placeholder {
		p.secret.SetPlaceHolder(placeholder)
	}
	kit.SetVisible(p.dropKey, s.KeyStored)
	kit.SetVisible(p.keyPage, !s.KeyStored && provider.KeyPage != "")
	p.keyPage.OnTap = func() { p.browse(provider.KeyPage) }
	p.searchRows.Draw(func() kit.Object {
		switch {
		case err != nil:
			return kit.List(p.provider)
		case provider.NeedsKey:
			return kit.List(p.provider, p.searchKey, p.searchEnv, p.searchURL)
		}
		return kit.List(p.provider, p.searchURL, p.searchKey, p.searchEnv)
	}, s.Provider)
}

func (w *window) setting(name, value string) change {
	return func(ctx context.Context) (app.Notes, error) { return w.app.Set(ctx, name, value) }
}

// take returns the row of a key, which then no longer waits for one.
func (p *settingsPage) take(name string) kit.Object {
	i := slices.IndexFunc(p.keys, func(k settings.Key) bool { return k.Name == name })
	key := p.keys[i]
	p.keys = slices.Delete(p.keys, i, i+1)
	in := &input{name: name, stored: func() string { return key.Get(p.state.Settings) }}
	store := func(ctx context.Context, value string) (app.Notes, error) {
		notes, err := p.app.Set(ctx, name, value)
		if name == "search.provider" {
			notes = nil // they ask for what the next rows ask for
		}
		return notes, err
	}
	var box kit.Object
	switch help := key.Help; key.Kind {
	case settings.Bool:
		box = p.liveSwitch(in, key.Label, store)
	case settings.Choice:
		box = p.liveSelect(in, kit.NewSelect(key.Label, namedChoices(key.Choices), "", nil), store)
	case settings.Slug:
		suits := anyModel
		if name == "vision_model" {
			suits = (*catalog.Model).SeesImages
		}
		box = p.liveSelect(in, p.modelSelect(key.Label, "None", suits), store)
	case settings.Period:
		key.Help, _, _ = strings.Cut(help, ":")
		in.stored = p.captureText
		box = p.liveSelect(in, kit.NewSelect(key.Label, []kit.Option{
			{Value: "off", Label: "Off"}, {Value: "15m", Label: "For 15 minutes"}, {Value: "1h", Label: "For an hour"}, {Value: "24h", Label: "For a day"},
		}, "", nil), store)
	default:
		box = p.liveEntry(in, kit.NewEntry(key.Label, "Not set"), store)
	}
	in.field = kit.NewSetting(key.Label, key.Help, box)
	return p.add(in)
}

func (p *settingsPage) captureText() string {
	if until := p.state.Settings.CaptureUntil; time.Now().Before(until) {
		return "On until " + until.Local().Format("15:04")
	}
	return "off"
}

func namedChoices(values []string) []kit.Option {
	choices := options(values)
	for i, choice := range choices {
		choices[i].Label = sentence(choice.Value)
		if provider, err := search.FindProvider(choice.Value); err == nil {
			choices[i].Label = provider.Name
		}
	}
	return choices
}

func (p *settingsPage) loginRow() kit.Object {
	const label = "Start at login"
	in := &input{stored: func() string { return strconv.FormatBool(p.login) }}
	in.field = kit.NewSetting(label, "Keeps the tray icon at hand. Codex also starts Patchbay when it needs it", p.liveSwitch(in, label,
		func(_ context.Context, on string) (app.Notes, error) { return nil, p.app.SetStartAtLogin(on == "true") }))
	return p.add(in)
}

func (p *settingsPage) searchKeyRow() kit.Object {
	in := &input{stored: func() string { return "" }}
	p.secret = kit.NewSecret("Search key", "")
	p.keyPage = kit.Link("Get a key", nil).With(kit.Outside)
	p.dropKey = kit.Link("Remove", func() {
		p.act("Key removed", func(ctx context.Context) (app.Notes, error) { return p.app.SetSearchKey(ctx, "") })
	})
	in.field = kit.NewSetting("Search key", "Kept in the keychain", kit.Row(8, p.keyPage, p.dropKey, p.liveEntry(in, p.secret, p.replaceSearchKey)))
	return p.add(in)
}

// replaceSearchKey ignores a blank box: only Remove removes a key.
func (p *settingsPage) replaceSearchKey(ctx context.Context, key string) (app.Notes, error) {
	if strings.TrimSpace(key) == "" {
		return nil, nil
	}
	return p.app.SetSearchKey(ctx, key)
}

func (w *window) quit() {
	quit := func() {
		w.act("", func(ctx context.Context) (app.Notes, error) {
			_, err := w.app.Quit(ctx)
			return nil, err
		})
	}
	if running := w.live.Status.Streams; running > 0 {
		w.confirm("Quit now?", "Codex has "+count(running, "request")+" in progress, which may be cut off.", "Quit anyway", quit)
		return
	}
	quit()
}
