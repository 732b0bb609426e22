package tray

import "strings"

// report tells the user of a click that failed, or that has something to add.
func (t *tray) report(failure string, err error, success string, notes ...string) {
	if err != nil {
		t.notify(failure, err.Error())
	} else if note := strings.Join(notes, " "); note != "" {
		t.notify(success, note)
	}
}

func (t *tray) use(target string) {
	notes, err := t.service.Use(t.ctx, target)
	t.report("Could not switch to "+target, err, "Switched to "+target, notes...)
}

func (t *tray) configureCodex() {
	var notice string
	codex, err := t.service.Codex()
	if err == nil {
		result, failure := codex.Configure()
		notice, err = result.Notice, failure
	}
	t.report("Could not configure Codex", err, "Codex now uses Patchbay", notice)
}

func (t *tray) restoreCodex() {
	codex, err := t.service.Codex()
	if err == nil {
		_, err = codex.Restore()
	}
	t.report("Could not switch Codex back", err, "")
}

func (t *tray) setLogin(on bool) {
	t.report("Could not change the login item", t.service.SetStartAtLogin(on), "")
}

// leave quits as soon as no request is running, which is usually at once.
func (t *tray) leave() { t.leaving = true }

func (t *tray) stay() { t.leaving = false }
