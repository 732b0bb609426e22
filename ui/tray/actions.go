package tray

import (
	"context"
	"strings"

	"patchbay/app/editor"
)

// act runs a change after all earlier ones, and tells the user if it fails or
// has something to add. The menu does not wait: another process may hold the
// settings for as long as a keychain prompt is open.
func (t *tray) act(failure, success string, change func() (editor.Notes, error)) {
	earlier, finished := t.acting, make(chan struct{})
	t.acting = finished
	go func() {
		defer close(finished)
		if earlier != nil {
			<-earlier
		}
		if notes, err := change(); err != nil {
			t.notify(failure, err.Error())
		} else if note := strings.Join(notes.Strings(), " "); note != "" {
			t.notify(success, note)
		}
	}()
}

func (t *tray) use(target string) {
	t.act("Could not switch to "+target, "Switched to "+target, func() (editor.Notes, error) {
		return t.app.Editor.Use(context.WithoutCancel(t.ctx), target)
	})
}

func (t *tray) configureCodex() {
	t.act("Could not configure Codex", "Codex now uses Patchbay", func() (editor.Notes, error) {
		codex, err := t.app.Codex()
		if err != nil {
			return nil, err
		}
		result, err := codex.Configure()
		return editor.NotesOf(result.Notes...), err
	})
}

func (t *tray) restoreCodex() {
	t.act("Could not switch Codex back", "", func() (editor.Notes, error) {
		codex, err := t.app.Codex()
		if err == nil {
			_, err = codex.Restore()
		}
		return nil, err
	})
}

func (t *tray) setLogin(on bool) {
	t.act("Could not change the login item", "", func() (editor.Notes, error) { return nil, t.app.Editor.SetStartAtLogin(on) })
}

// leave quits as soon as no request is running, which is usually at once.
func (t *tray) leave() { t.leaving = true }

func (t *tray) stay() { t.leaving = false }
