package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"github.com/go-json-experiment/json"

	"patchbay/ui/i18n"
)

// applyLanguage follows the language setting, and reports whether the language has changed.
func (w *window) applyLanguage() (changed bool) {
	changed = i18n.Use(w.data.state.Settings.Language)
	if changed || w.native == nil {
		translateFyneMenus()
	}
	return changed
}

// translateFyneMenus words the menu of a text box. Fyne follows the system's
// language only, so the chosen words are registered under that language.
func translateFyneMenus() {
	words, _ := json.Marshal(map[string]string{
		"Cut": i18n.T("Cut"), "Copy": i18n.T("Copy"), "Paste": i18n.T("Paste"),
		"Select all": i18n.T("Select all"), "Undo": i18n.T("Undo"), "Redo": i18n.T("Redo"),
	})
	if err := lang.AddTranslationsForLocale(words, lang.SystemLocale()); err != nil {
		fyne.LogError("cannot translate the menus of text boxes", err)
	}
}

// rebuildPage shows the present section in a new language. A page with an
// unsaved edit keeps its words until the user leaves it.
func (w *window) rebuildPage() {
	if w.hasUnsaved() {
		return
	}
	for _, s := range w.sections() {
		if s.id == w.page.section {
			w.show(s.build())
			return
		}
	}
	w.show(w.firstPage())
}
