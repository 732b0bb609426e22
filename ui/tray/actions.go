package tray

import (
	"context"

	"patchbay/app/editor"
	"patchbay/ui/i18n"
	"patchbay/ui/words"
)

// change runs a change after all earlier ones, and tells the user if it fails or
// has something to add. The menu does not wait: another process may hold the
// settings for as long as a keychain prompt is open.
func (t *tray) change(failure, success string, apply func() (editor.Notes, error)) {
	earlier, finished := t.acting, make(chan struct{})
	t.acting = finished
	go func() {
		defer close(finished)
		if earlier != nil {
			<-earlier
		}
		if notes, err := apply(); err != nil {
			t.notify(failure, words.Error(err))
		} else if len(notes) > 0 {
			t.notify(success, words.Notes(notes))
		}
	}()
}

func (t *tray) use(target string) {
	t.change(i18n.T("Could not switch to %s", target), i18n.T("Switched to %s", target), func() (editor.Notes, error) {
		return t.app.Editor.Use(context.WithoutCancel(t.ctx), target)
	})
}

func (t *tray) configureCodex() {
	t.change(i18n.T("Could not configure Codex"), i18n.T("Codex now uses Patchbay"), func() (editor.Notes, error) {
		codex, err := t.app.Codex()
		if err != nil {
			return nil, err
		}
		result, err := codex.Configure()
		return editor.NotesOf(result.Notes...), err
	})
}

func (t *tray) restoreCodex() {
	t.change(i18n.T("Could not switch Codex back"), "", func() (editor.Notes, error) {
		_, notes, err := t.app.Editor.RestoreCodex(false)
		return notes, err
	})
}

func (t *tray) setLogin(on bool) {
	t.change(i18n.T("Could not change the login item"), "", func() (editor.Notes, error) { return nil, t.app.Editor.SetStartAtLogin(on) })
}

// quitWhenIdle quits as soon as no request is running, which is usually at once.
func (t *tray) quitWhenIdle() { t.leaving = true }

func (t *tray) cancelQuit() { t.leaving = false }
