package window

import (
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// secretHeaders is a control for headers whose values go to the keychain. It shows their names only.
type secretHeaders struct {
	dialogs *dialogs
	names   []string
	values  map[string]string // of those given since the page opened
	list    *kit.Slot
	field   *kit.Field
}

func newSecretHeaders(names []string, dialogs *dialogs) *secretHeaders {
	h := &secretHeaders{dialogs: dialogs, names: slices.Clone(names), values: map[string]string{}, list: kit.NewSlot()}
	h.field = kit.NewField(i18n.T("Secret headers"), i18n.T("Their values are kept in the keychain, like a key."), h.list, kit.NewLink(i18n.T("Add a secret header"), h.add))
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
			rows.Objects = append(rows.Objects, kit.Row(8, kit.NewIcon(kit.Lock, kit.Muted), kit.Grow(kit.Code(name)), kit.NewLink(i18n.T("Remove"), func() {
				h.names = slices.DeleteFunc(h.names, func(other string) bool { return other == name })
				delete(h.values, name)
				h.draw()
			})))
		}
		return kit.Well(rows)
	}, h.names)
}

func (h *secretHeaders) add() {
	name, value := kit.NewEntry(i18n.T("Header"), "X-Api-Key"), kit.NewSecret(i18n.T("Value"), "")
	valueField := kit.NewField(i18n.T("Value"), "", value)
	h.dialogs.ask(narrowDialog, i18n.T("Add a secret header"), kit.Column(14, kit.NewField(i18n.T("Header"), "", name), valueField), name, i18n.T("Add"), func(d *kit.Dialog) {
		header := http.CanonicalHeaderKey(strings.TrimSpace(name.Text))
		if header == "" || value.Text == "" {
			valueField.SetProblem(i18n.T("Give both the header's name and its value."))
			return
		}
		h.values[header] = value.Text
		if !slices.Contains(h.names, header) {
			h.names = append(h.names, header)
		}
		h.draw()
		d.Close()
	})
}
