package codexserver

import "testing"

func TestTheStoredPlaceOfCodexOpens(t *testing.T) {
	if path, err := (Program{DataDir: "testdata"}).callerFile().Read(); path != "/opt/codex/codex" || err != nil {
		t.Errorf("got %q, %v", path, err)
	}
}

func TestACallerThatIsNotCodexIsNotRemembered(t *testing.T) {
	p := Program{DataDir: t.TempDir()}
	p.RememberCaller()
	if path, _ := p.callerFile().Read(); path != "" {
		t.Errorf("remembered %q", path)
	}
}
