package window

import (
	"patchbay/app/editor"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// blankFields asks for the parts of a cloud account's URL, such as its project and region.
func (f *gatewayForm) blankFields(preset *profile.Preset) []kit.Object {
	labels := map[string]string{"project": i18n.T("Project ID"), "region": i18n.T("Region"), "resource": i18n.T("Resource name or URL")}
	var fields []kit.Object
	for _, blank := range preset.Blanks {
		entry := kit.NewEntry(labels[blank.Name], blank.Example)
		field := kit.NewField(labels[blank.Name], "", entry)
		entry.OnEdit = func(string) { field.SetProblem("") }
		fields = append(fields, f.add(&input{name: blank.Name, control: entry, field: field, stored: func() string { return blank.Default }}))
	}
	return fields
}

// fillURL makes a new gateway's URL from the blanks, unless the user has typed a URL instead.
func (f *gatewayForm) fillURL(g *settings.Gateway) error {
	given, edited := map[string]string{}, false
	if preset := g.FindPreset(); preset != nil {
		for _, blank := range preset.Blanks {
			if in := f.find(blank.Name); in != nil {
				given[blank.Name], edited = in.control.Value(), edited || in.edited()
			}
		}
	}
	if len(given) == 0 || g.URL != "" && !edited {
		return nil
	}
	return editor.FillURL(g, given)
}

func (f *gatewayForm) keyCommandField() kit.Object {
	help := i18n.T("A program that prints the key. It runs without a shell.")
	return f.text("key_command", i18n.T("Key command"), i18n.T("Program and arguments"), help, func(g *settings.Gateway) *string { return &g.KeyCommand })
}

// signInFields are those of a company's gateway that the form does not show yet.
func (f *gatewayForm) signInFields() (fields []kit.Object) {
	if f.find("key_command") == nil {
		fields = append(fields, f.keyCommandField())
	}
	return append(fields,
		f.text("ca_cert", i18n.T("CA certificate"), "~/company-ca.pem", i18n.T("A private authority to trust for this gateway."), func(g *settings.Gateway) *string { return &g.CACert }),
		kit.Grid(2, 14,
			f.text("client_cert", i18n.T("Client certificate"), "~/me.pem", i18n.T("The path of a PEM file."), func(g *settings.Gateway) *string { return &g.ClientCert }),
			f.text("client_key", i18n.T("Client key"), "~/me.key", i18n.T("If it is in a file of its own."), func(g *settings.Gateway) *string { return &g.ClientKey })))
}
