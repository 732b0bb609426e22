package editor

import (
	"patchbay/app/codexsync"
	"patchbay/proxy/catalog"
)

// RestoreCodex gives Codex back its earlier model and provider; with purge it
// also removes Patchbay's provider table. The notes name the projects and
// profiles that still choose a model which only Patchbay has.
func (e *Editor) RestoreCodex(purge bool) (changed bool, notes Notes, err error) {
	codex, err := codexsync.Config(e.home)
	if err != nil {
		return false, nil, err
	}
	undo := codex.Restore
	if purge {
		undo = codex.Purge
	}
	if changed, err = undo(); err != nil {
		return changed, nil, err
	}
	s, _ := e.home.Current()
	for _, pin := range codex.Pins() {
		if _, _, err := s.Split(pin.Model); err == nil || pin.Model == catalog.ActiveSlug {
			notes.add("%s still chooses the model %s, which only Patchbay has. Remove that line, or Codex will fail there.", pin.Path, pin.Model)
		}
	}
	return changed, notes, nil
}
