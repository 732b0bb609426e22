package window

import (
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

// secretHeaders is a control for headers whose values go to the keychain. It shows their names only.
type secretHeaders struct {
	*window
	names  []string
	values map[string]string // of those given since the page opened
	list   *kit.Slot
	field  *kit.Field
}

func (w *window) newSecretHeaders(names []string) *secretHeaders {
	h := &secretHeaders{window: w, names: slices.Clone(names), values: map[string]string{}, list: kit.NewSlot()}
	h.field = kit.NewField("Secret headers", "Their values are kept in the keychain, like a key.", h.list, kit.Link("Add a secret header", h.add).With(kit.Plus))
	return h
}

// Value differs from the stored names as soon as there is something to save.
func (h *secretHeaders) Value() string {
	return strings.Join(h.names, ",") + strings.Repeat("+", len(h.values))
}

func (h *secretHeaders) Set(names string) {
	h.names = profile.SplitList(names)
	h.draw()
}

func (h *secretHeaders) dropped(stored []string) []string {
	return slices.DeleteFunc(slices.Clone(stored), func(name string) bool { return slices.Contains(h.names, name) })
}

func (h *secretHeaders) draw() {
	h.list.Draw(func() kit.Object {
		if len(h.names) == 0 {
			return nil
		}
		rows := kit.Column(0)
		for _, name := range h.names {
			rows.Objects = append(rows.Objects, kit.Row(8, kit.NewIcon(kit.Lock, kit.Muted), kit.Grow(kit.Code(name)), kit.Link("Remove", func() {
				h.names = slices.DeleteFunc(h.names, func(other string) bool { return other == name })
				delete(h.values, name)
				h.draw()
			})))
		}
		return kit.Well(rows)
	}, h.names)
}

func (h *secretHeaders) add() {
	name, value := kit.NewEntry("Header", "X-Api-Key"), kit.NewSecret("Value", "")
	valueField := kit.NewField("Value", "", value)
	h.ask(narrowDialog, "Add a secret header", kit.Column(14, kit.NewField("Header", "", name), valueField), name, "Add", func(d *kit.Dialog) {
		header := http.CanonicalHeaderKey(strings.TrimSpace(name.Text))
		if header == "" || value.Text == "" {
			valueField.SetProblem("Give both the header's name and its value.")
			return
		}
		if h.values[header] = value.Text; !slices.Contains(h.names, header) {
			h.names = append(h.names, header)
		}
		h.draw()
		d.Close()
	})
}
