//go:build unix

package autostart

import (
	"strings"
	"testing"
)

func scratchHome(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLifeOfTheLoginItem(t *testing.T) {
	scratchHome(t)
	starts := func(when, binary string) {
		t.Helper()
		if Enabled() != (binary != "") || !strings.Contains(readEntry(), binary) {
			t.Fatalf("%s, it should start %q:\n%s", when, binary, readEntry())
		}
	}
	check(t, Disable())
	check(t, Mend("/old/patchbay", "/data"))
	starts("before Enable", "")

	check(t, Enable("/old/patchbay", "/data"))
	check(t, Mend("/stranger/patchbay", "/data2"))
	check(t, Uninstall("/stranger/patchbay"))
	starts("after another Patchbay's doings", "/old/patchbay")

	check(t, Mend("/new/patchbay", "/data"))
	starts("after a move", "/new/patchbay")

	check(t, Uninstall("/new/patchbay"))
	starts("after Uninstall", "")
}
