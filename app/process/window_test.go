package process

import (
	"errors"
	"testing"

	"patchbay/app/settings"
)

func TestSecondWindowReachesTheFirst(t *testing.T) {
	home := settings.Home(t.TempDir())
	earlier, err := ClaimWindow(home)
	if err != nil {
		t.Fatal(err)
	}
	earlier.Release()
	if err := AskWindow(home, CloseWindow); err != nil {
		t.Fatal(err)
	}

	first, err := ClaimWindow(home)
	if err != nil {
		t.Fatalf("a released claim still holds: %v", err)
	}
	defer first.Release()
	requests := make(chan WindowRequest, 8)
	go first.Serve(func(r WindowRequest) { requests <- r })
	if _, err := ClaimWindow(home); !errors.Is(err, ErrWindowOpen) {
		t.Fatalf("second ClaimWindow: %v, want ErrWindowOpen", err)
	}
	if err := AskWindow(home, RaiseWindow); err != nil {
		t.Fatal(err)
	}
	if got := <-requests; got != RaiseWindow {
		t.Errorf("got %q, a request made before the window opened", got)
	}
}
