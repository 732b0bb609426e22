package window

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"patchbay/app"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

// gatewayForm holds the fields of a gateway, for adding one and for editing one.
type gatewayForm struct {
	*window
	form
	gateway  settings.Gateway // as stored, or as proposed for a new one
	setters  map[string]func(*settings.Gateway, string) error
	key      *kit.Entry
	dropKey  bool
	secrets  *secretHeaders
	advanced *kit.Disclosure
	folded   int // inputs from this index on are under advanced
	failure  *kit.Slot
}

func (w *window) newGatewayForm(g settings.Gateway) *gatewayForm {
	return &gatewayForm{
		window: w, gateway: g, failure: kit.NewSlot(), secrets: w.newSecretHeaders(g.SecretHeaders),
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
	list := kit.NewSelect(label, choices, "", func(string) {})
	return f.bind(name, list, kit.NewField(label, help, list), in)
}

func (f *gatewayForm) bind(name string, c control, field *kit.Field, in func(*settings.Gateway) *string) kit.Object {
	f.setters[name] = func(g *settings.Gateway, value string) error { *in(g) = value; return nil }
	return f.add(&input{name: name, control: c, field: field, stored: func() string { return *in(&f.gateway) }})
}

func (f *gatewayForm) nameField() kit.Object {
	return f.text("name", "Name", "", "Shown in the tray, and before each model's name in Codex.", func(g *settings.Gateway) *string { return &g.Name })
}

func (f *gatewayForm) urlField() kit.Object {
	example := "https://gateway.example/v1"
	if preset := f.gateway.FindPreset(); preset != nil {
		example = preset.URL + preset.ExampleURL
	}
	return f.text("url", "URL", example, "", func(g *settings.Gateway) *string { return &g.URL })
}

func (f *gatewayForm) keyField() kit.Object {
	placeholder, help := "Paste your key", "Kept in this computer's keychain, never in a file."
	preset := f.gateway.FindPreset()
	switch {
	case f.gateway.KeyStored:
		placeholder, help = "Saved in the keychain", "A saved key is never shown. Paste a new one to replace it."
	case f.gateway.KeyEnv != "":
		placeholder = "Read from " + f.gateway.KeyEnv
	case preset == nil || preset.Local:
		placeholder = "Leave empty if the server needs none"
	}
	f.key = kit.NewSecret("API key", placeholder)
	var links []kit.Object
	if f.gateway.KeyStored {
		var remove *kit.Button
		remove = kit.Link("Remove key", func() {
			f.dropKey = true
			f.key.SetPlaceHolder("The key is removed when you save")
			remove.Hide()
		})
		links = append(links, remove)
	}
	if preset != nil && preset.KeyPage != "" {
		links = append(links, kit.Link("Get a key", func() { f.browse(preset.KeyPage) }).With(kit.Outside))
	}
	field := kit.NewField("API key", help, f.key, links...)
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
		{Label: "Default"}, {Value: "auto", Label: "Detect"}, {Value: "chat", Label: "Chat Completions"},
		{Value: "anthropic", Label: "Anthropic Messages"}, {Value: "responses", Label: "Responses"},
	}
	presets := []kit.Option{{Label: "None"}}
	for _, preset := range profile.Presets() {
		presets = append(presets, kit.Option{Value: preset.ID, Label: preset.Name})
	}
	all = append(all,
		kit.Grid(2, 14,
			f.choice("preset", "Preset", "Supplies this service's known quirks.", presets, func(g *settings.Gateway) *string { return &g.Preset }),
			f.text("model", "Model", "The best that it lists", "The id to use while this gateway is active.", func(g *settings.Gateway) *string { return &g.Model }),
			f.choice("protocol", "Protocol", "Default is the preset's, or else detected.", protocols, func(g *settings.Gateway) *string { return &g.Protocol }),
			f.text("proxy", "Outbound proxy", "system", "system, direct or a URL.", func(g *settings.Gateway) *string { return &g.Proxy }),
			f.text("key_env", "Key variable", "MY_API_KEY", "Read the key from the environment.", func(g *settings.Gateway) *string { return &g.KeyEnv }),
			f.text("auth_header", "Key header", "Authorization", "The header that carries the key.", func(g *settings.Gateway) *string { return &g.AuthHeader })),
		f.pairs("headers", "Extra headers", "X-Team: research", ":", func(g *settings.Gateway) *map[string]string { return (*map[string]string)(&g.Headers) }),
		f.add(&input{name: "secret_headers", control: f.secrets, field: f.secrets.field, stored: func() string { return strings.Join(f.gateway.SecretHeaders, ",") }}),
		f.pairs("body", "Extra body fields", `provider = {"sort": "price"}`, " =", func(g *settings.Gateway) *map[string]string { return (*map[string]string)(&g.Body) }))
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
	return f.add(&input{name: name, control: area, field: kit.NewField(label, "One on each line.", area), stored: func() string {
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
		if name = strings.TrimSpace(name); found && name != "" {
			pairs[name] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("line %d needs a name, then %q, then a value", i+1, separator)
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
		} = kit.NewEntry(flag.Name, "Automatic")
		choices := flag.Choices
		if flag.Kind == profile.Bool {
			choices = []string{"true", "false"}
		}
		if choices != nil {
			c = kit.NewSelect(flag.Name, append([]kit.Option{{Label: "Automatic"}}, options(choices)...), "", func(string) {})
		}
		f.setters["flag "+flag.Name] = func(g *settings.Gateway, value string) error {
			if g.Flags = maps.Clone(g.Flags); g.Flags == nil {
				g.Flags = settings.Values{}
			}
			if g.Flags[flag.Name] = value; strings.TrimSpace(value) == "" {
				delete(g.Flags, flag.Name)
			}
			return errors.Unwrap(profile.Flags(g.Flags).Check())
		}
		field := kit.NewSetting(flag.Name, flag.Help, kit.Sized(controlWidth, 0, c))
		rows = append(rows, f.add(&input{name: "flag " + flag.Name, control: c, field: field, stored: func() string { return f.gateway.Flags[flag.Name] }}))
	}
	return kit.List(rows...)
}

func (f *gatewayForm) unsaved() bool { return f.dropKey || f.form.unsaved() }

// draft is what the user has changed. It is safe to use off the UI thread.
type draft struct {
	secrets app.Secrets
	// apply leaves alone the fields that the user did not touch, so that it
	// cannot undo an edit made elsewhere.
	apply func(*settings.Gateway)
}

// draft returns false, and says why beside the field, if a value cannot be read.
func (f *gatewayForm) draft() (draft, bool) {
	f.blame(nil)
	var steps []func(*settings.Gateway)
	for _, in := range f.inputs {
		set, value, scratch := f.setters[in.name], in.control.Value(), f.gateway
		if set == nil || !in.edited() {
			continue
		}
		if err := set(&scratch, value); err != nil {
			f.blame(&settings.FieldError{Field: in.name, Err: err})
			return draft{}, false
		}
		steps = append(steps, func(g *settings.Gateway) { _ = set(g, value) })
	}
	dropKey, dropped := f.dropKey, f.secrets.dropped(f.gateway.SecretHeaders)
	return draft{app.Secrets{Key: f.key.Text, Headers: maps.Clone(f.secrets.values)}, func(g *settings.Gateway) {
		for _, step := range steps {
			step(g)
		}
		g.KeyStored = g.KeyStored && !dropKey
		g.SecretHeaders = slices.DeleteFunc(slices.Clone(g.SecretHeaders), func(name string) bool { return slices.Contains(dropped, name) })
	}}, true
}

// blame shows err at its field, unfolding that if need be, or else above the form.
func (f *gatewayForm) blame(err error) {
	f.failure.Set(nil)
	if in := f.form.blame(err); in != nil {
		if slices.Index(f.inputs, in) >= f.folded {
			f.advanced.SetOpen(true)
		}
		if f.focus(in.control); in.control == f.key {
			f.key.TypedShortcut(&fyne.ShortcutSelectAll{}) // it cannot be read, so the next paste replaces it
		}
	} else if err != nil {
		f.showFailure(errorBanner(err.Error()))
	}
}

func (f *gatewayForm) showFailure(banner kit.Object) {
	f.failure.Set(banner)
	kit.Settle(f.canvas)
	kit.Reveal(f.canvas, f.failure)
}
