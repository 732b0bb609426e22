package scenario

import (
	"fmt"
	"testing"

	"patchbay/proxy/proxytest"
)

func TestATurnAfterASwitchNamesItsModel(t *testing.T) {
	up, g := upstreams()[0], &proxytest.Gateway{}
	first, second := up.start(t, "first", g), up.start(t, "second", &proxytest.Gateway{})
	r := newRig(t, g, configure("coder", first, second))
	turn := func(thread string) string {
		return fmt.Sprintf("%s", rawEvents(t, r, `{"model":"patchbay","input":"hi","stream":true}`, "X-Codex-Turn-Metadata", "{}", "Thread-Id", thread))
	}
	wantNotIn(t, "a turn whose footer is right", turn("old"), "Asking")
	r.server.SetConfig(configure("coder", second, first))
	for range 2 {
		wantIn(t, "a turn after the switch", turn("old"), "**Asking second/coder**")
	}
	wantNotIn(t, "a new thread", turn("new"), "Asking")
}
