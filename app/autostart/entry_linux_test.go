package autostart

import (
	"strings"
	"testing"
)

func TestPathsStayOneArgument(t *testing.T) {
	const want = `Exec="/my apps/100%%/patchbay" --background --home "/a\\"b\\$c\\\\d\nHidden=true"` + "\n"
	if got := entry("/my apps/100%/patchbay", "/a\"b$c\\d\nHidden=true"); !strings.Contains(got, "\n"+want) {
		t.Errorf("entry lacks %s\n%s", want, got)
	}
}

func TestTheDesktopsOwnSwitchIsRespected(t *testing.T) {
	scratchHome(t)
	check(t, writeEntry(entry("/old/patchbay", "/data")+"Hidden=true\n"))
	check(t, Mend("/new/patchbay", "/data"))
	if Enabled() {
		t.Error("enabled although hidden")
	}
}
