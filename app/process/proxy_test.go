package process

import (
	"os"
	"testing"

	"patchbay/app/settings"
)

func TestFindReadsVersion1OnlyWhileTheHomeIsHeld(t *testing.T) {
	home := settings.Home(t.TempDir())
	claim, err := ClaimProxy(home)
	if err != nil {
		t.Fatal(err)
	}
	leaveSample := func() {
		sample, err := os.ReadFile("testdata/running-v1.json")
		if err == nil {
			err = os.WriteFile(InfoFile(home), sample, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	leaveSample()
	want := Info{PID: 4321, Address: "127.0.0.1:18788", Problem: "cannot listen on 127.0.0.1:18789"}
	if info, running := Find(home); info != want || !running {
		t.Errorf("got %+v, running %t", info, running)
	}
	claim.Release()
	leaveSample() // as a killed process does
	if info, running := Find(home); info != (Info{}) || running {
		t.Errorf("after the end: %+v, running %t", info, running)
	}
}
