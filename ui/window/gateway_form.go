package window

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

// gatewayForm holds the fields of a gateway, for adding one and for editing one.
type gatewayForm struct {
	form
	dialogs  *dialogs
	gateway  settings.Gateway // as stored, or as proposed for a new one
	setters  map[string]func(*settings.Gateway, string) error
	key      *kit.Entry // nil for the ChatGPT plan
	dropKey  bool
	secrets  *secretHeaders
	advanced *kit.Disclosure
	folded   int // inputs from this index on are under advanced
	failure  *kit.Slot
}

func newGatewayForm(g settings.Gateway, dialogs *dialogs) *gatewayForm {
	return &gatewayForm{
		dialogs: dialogs, gateway: g, failure: kit.NewSlot(), secrets: newSecretHeaders(g.SecretHeaders, dialogs),
		setters: map[string]func(*settings.Gateway, string) error{},
	}
}

// text adds a box for one of the gateway's strings.
func (f *gatewayForm) text(name, label, placeholder, help string, in func(*settings.Gateway) *string) kit.Object {
	entry := kit.NewEntry(label, placeholder)
	field := kit.NewField(label, help, entry)
	entry.OnEdit = func(string) { field.SetProblem("") }
	return f.bind(name, entry, field, in)
}

func (f *gatewayForm) choice(name, label, help string, choices []kit.Option, in func(*settings.Gateway) *string) kit.Object {
	list := kit.NewSelect(label, choices, "", nil)
	return f.bind(name, list, kit.NewField(label, help, list), in)
}

func (f *gatewayForm) bind(name string, c control, field *kit.Field, in func(*settings.Gateway) *string) kit.Object {
	f.setters[name] = func(g *settings.Gateway, value string) error { *in(g) = value; return nil }
	return f.add(&input{name: name, control: c, field: field, stored: func() string { return *in(&f.gateway) }})
}

func (f *gatewayForm) nameField() kit.Object {
	return f.text("name", i18n.T("Name"), "", i18n.T("Shown in the tray, and before each model's name in Codex."), func(g *settings.Gateway) *string { return &g.Name })
}

func (f *gatewayForm) urlField() kit.Object {
	example := "https://gateway.example/v1"
	if preset := f.gateway.FindPreset(); preset != nil {
		example = preset.URL + preset.ExampleURL
	}
	return f.text("url", i18n.T("URL"), example, "", func(g *settings.Gateway) *string { return &g.URL })
}

func (f *gatewayForm) budgetField() kit.Object {
	return f.text("budget", i18n.T("Budget"), i18n.T("No limit"), budgetHelp(), func(g *settings.Gateway) *string { return &g.Budget })
}

func (f *gatewayForm) keyField() kit.Object {
	placeholder, help := i18n.T("Paste your key"), i18n.T("Kept in this computer's keychain, never in a file.")
	preset := f.gateway.FindPreset()
	switch {
	case preset.IsPlan():
		return kit.Note(i18n.Lookup(preset.Note))
	case f.gateway.KeyStored:
		placeholder, help = i18n.T("Saved in the keychain"), i18n.T("A saved key is never shown. Paste a new one to replace it.")
	case f.gateway.KeyCommand != "":
		placeholder = i18n.T("Printed by the key command")
	case f.gateway.KeyEnv != "":
		placeholder = i18n.T("Read from %s", f.gateway.KeyEnv)
	case preset == nil || preset.Local:
		placeholder = i18n.T("Leave empty if the server needs none")
	}
	f.key = kit.NewSecret(i18n.T("API key"), placeholder)
	var links []kit.Object
	if f.gateway.KeyStored {
		var remove *kit.Link
		remove = kit.NewLink(i18n.T("Remove key"), func() {
			f.dropKey = true
			f.key.SetPlaceHolder(i18n.T("The key is removed when you save"))
			remove.Hide()
		})
		links = append(links, remove)
	}
	if preset != nil && preset.KeyPage != "" {
		links = append(links, kit.NewLink(i18n.T("Get a key"), func() { f.dialogs.browse(preset.KeyPage) }))
	}
	field := kit.NewField(i18n.T("API key"), help, f.key, links...)
	f.key.OnEdit = func(string) { field.SetProblem("") }
	return f.add(&input{name: "key", control: f.key, field: field, stored: func() string { return "" }})
}

// fold puts the given fields and all the rarer ones under a title. Call it last.
func (f *gatewayForm) fold(title string, fields ...func() kit.Object) kit.Object {
	f.folded = len(f.inputs)
	var all []kit.Object
	for _, field := range fields {
		all = append(all, field())
	}
	protocols := []kit.Option{
		{Label: i18n.T("Default")}, {Value: "auto", Label: i18n.T("Detect")}, {Value: "chat", Label: "Chat Completions"},
		{Value: "anthropic", Label: "Anthropic Messages"}, {Value: "responses", Label: "Responses"}, {Value: "gemini", Label: i18n.T("Gemini API")},
	}
	presets := []kit.Option{{Label: i18n.T("None")}}
	for _, preset := range profile.Presets() {
		presets = append(presets, kit.Option{Value: preset.ID, Label: preset.Name})
	}
	all = append(all,
		kit.Grid(2, 14,
			f.choice("preset", i18n.T("Preset"), i18n.T("Supplies this service's known quirks."), presets, func(g *settings.Gateway) *string { return &g.Preset }),
			f.text("model", i18n.T("Model"), i18n.T("The best that it lists"), i18n.T("The id to use while this gateway is active."), func(g *settings.Gateway) *string { return &g.Model }),
			f.choice("protocol", i18n.T("Protocol"), i18n.T("Default is the preset's, or else detected."), protocols, func(g *settings.Gateway) *string { return &g.Protocol }),
			f.text("proxy", i18n.T("Outbound proxy"), "system", i18n.T("system, direct or a URL."), func(g *settings.Gateway) *string { return &g.Proxy }),
			f.text("key_env", i18n.T("Key variable"), "MY_API_KEY", i18n.T("Read the key from the environment."), func(g *settings.Gateway) *string { return &g.KeyEnv }),
			f.text("auth_header", i18n.T("Key header"), "Authorization", i18n.T("The header that carries the key."), func(g *settings.Gateway) *string { return &g.AuthHeader })),
		f.pairs("headers", i18n.T("Extra headers"), "X-Team: research", ":", func(g *settings.Gateway) *map[string]string { return (*map[string]string)(&g.Headers) }),
		f.add(&input{name: "secret_headers", control: f.secrets, field: f.secrets.field, stored: func() string { return strings.Join(f.gateway.SecretHeaders, ",") }}),
		f.pairs("body", i18n.T("Extra body fields"), `provider = {"sort": "price"}`, " =", func(g *settings.Gateway) *map[string]string { return (*map[string]string)(&g.Body) }))
	all = append(all, f.signInFields()...)
	f.advanced = kit.NewDisclosure(title, func() kit.Object { return kit.Card(all...) })
	return f.advanced
}

// pairs adds a box with one name and value on each line.
func (f *gatewayForm) pairs(name, label, example, separator string, in func(*settings.Gateway) *map[string]string) kit.Object {
	area := kit.NewArea(label, example, 2)
	f.setters[name] = func(g *settings.Gateway, text string) (err error) {
		*in(g), err = parsePairs(text, strings.TrimSpace(separator))
		return err
	}
	return f.add(&input{name: name, control: area, field: kit.NewField(label, i18n.T("One on each line."), area), stored: func() string {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(*in(&f.gateway))) {
			lines = append(lines, key+separator+" "+strings.ReplaceAll((*in(&f.gateway))[key], "\n", " "))
		}
		return strings.Join(lines, "\n")
	}})
}

func parsePairs(text, separator string) (map[string]string, error) {
	pairs := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		name, value, found := strings.Cut(line, separator)
		name = strings.TrimSpace(name)
		if found && name != "" {
			pairs[name] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return nil, errors.New(i18n.T("line %d needs a name, then %q, then a value", i+1, separator))
		}
	}
	return pairs, nil
}

// quirks lists every flag, to be set for all of the gateway's models.
func (f *gatewayForm) quirks() kit.Object {
	var rows []kit.Object
	for _, flag := range profile.Fields() {
		var c interface {
			control
			kit.Object
		} = kit.NewEntry(flag.Name, i18n.T("Automatic"))
		choices := flag.Choices
		if flag.Kind == profile.Bool {
			choices = []string{"true", "false"}
		}
		if choices != nil {
			c = kit.NewSelect(flag.Name, append([]kit.Option{{Label: i18n.T("Automatic")}}, options(choices)...), "", nil)
		}
		f.setters["flag "+flag.Name] = func(g *settings.Gateway, value string) error {
			flags := settings.Values{}
			maps.Copy(flags, g.Flags)
			flags[flag.Name] = value
			if strings.TrimSpace(value) == "" {
				delete(flags, flag.Name)
			}
			g.Flags = flags
			return errors.Unwrap(profile.Flags(g.Flags).Check())
		}
		field := kit.NewSetting(flag.Name, i18n.Lookup(flag.Help), kit.Sized(controlWidth, 0, c))
		rows = append(rows, f.add(&input{name: "flag " + flag.Name, control: c, field: field, stored: func() string { return f.gateway.Flags[flag.Name] }}))
	}
	return kit.List(rows...)
}

func (f *gatewayForm) unsaved() bool { return f.dropKey || f.form.unsaved() }

// draft is what the user has changed. It is safe to use off the UI thread.
type draft struct {
	secrets editor.Secrets
	// apply leaves alone the fields that the user did not touch, so that it
	// cannot undo an edit made elsewhere.
	apply func(*settings.Gateway)
}

// draft returns false, and says why beside the field, if a value cannot be read.
func (f *gatewayForm) draft() (draft, bool) {
	f.showError(nil)
	var steps []func(*settings.Gateway)
	for _, in := range f.inputs {
		set, value, scratch := f.setters[in.name], in.control.Value(), f.gateway
		if set == nil || !in.edited() {
			continue
		}
		if err := set(&scratch, value); err != nil {
			f.showError(&settings.FieldError{Field: in.name, Err: err})
			return draft{}, false
		}
		steps = append(steps, func(g *settings.Gateway) { _ = set(g, value) })
	}
	dropKey, dropped := f.dropKey, f.secrets.dropped(f.gateway.SecretHeaders)
	secrets := editor.Secrets{Headers: maps.Clone(f.secrets.values)}
	if f.key != nil {
		secrets.Key = f.key.Text
	}
	return draft{secrets, func(g *settings.Gateway) {
		for _, step := range steps {
			step(g)
		}
		g.KeyStored = g.KeyStored && !dropKey
		g.SecretHeaders = slices.DeleteFunc(slices.Clone(g.SecretHeaders), func(name string) bool { return slices.Contains(dropped, name) })
	}}, true
}

// showError shows err at its field, unfolding that if need be, or else above the form.
func (f *gatewayForm) showError(err error) {
	f.failure.Set(nil)
	if in := f.form.showError(err); in != nil {
		if slices.Index(f.inputs, in) >= f.folded {
			f.advanced.SetOpen(true)
		}
		f.dialogs.focus(in.control)
		if in.control == f.key {
			f.key.TypedShortcut(&fyne.ShortcutSelectAll{}) // The key cannot be read, so the next paste replaces it.
		}
	} else if err != nil {
		f.showFailure(errorBanner(words.Error(err)))
	}
}

func (f *gatewayForm) showFailure(banner kit.Object) {
	f.failure.Set(banner)
	f.dialogs.reveal(f.failure)
}
