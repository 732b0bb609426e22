package window

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"patchbay/app"
	"patchbay/ui/window/kit"
)

func (w *window) about() page {
	place := func(label, folder string) kit.Object {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")}
		return kit.NewSetting(label, shortPath(folder), kit.Secondary("Open", func() { w.browse(address.String()) }))
	}
	identity := kit.Column(4,
		kit.Inset(0, 0, 8, 0, kit.Centre(logo(88))),
		kit.Title(app.Name).Centred(),
		kit.Body("Use Codex with any model gateway.").Centred(),
		kit.Small(joined("Version "+app.Version, runtime.GOOS+"/"+runtime.GOARCH, "MIT licence")).Centred())
	return page{section: aboutSection, view: kit.Scroll(withMargins(48, pageMargin, kit.Narrow(520, kit.Column(24,
		identity,
		kit.List(place("Settings and data", string(w.app.Home)), place("Logs", filepath.Dir(w.app.LogFile()))),
		kit.Small("Patchbay talks only to the gateways and the search service that you set up, and collects nothing. It is not affiliated with OpenAI.").Wrap().Centred()))))}
}
