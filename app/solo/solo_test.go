package solo

import (
	"errors"
	"testing"
)

func TestSecondWindowReachesTheFirst(t *testing.T) {
	home := t.TempDir()
	earlier, err := Acquire(home)
	if err != nil {
		t.Fatal(err)
	}
	earlier.Release()
	if err := Ask(home, Close); err != nil {
		t.Fatal(err)
	}

	first, err := Acquire(home)
	if err != nil {
		t.Fatalf("a released claim still holds: %v", err)
	}
	defer first.Release()
	requests := make(chan Request, 8)
	go first.Serve(func(r Request) { requests <- r })
	if _, err := Acquire(home); !errors.Is(err, ErrOpen) {
		t.Fatalf("second Acquire: %v, want ErrOpen", err)
	}
	if err := Ask(home, Raise); err != nil {
		t.Fatal(err)
	}
	if got := <-requests; got != Raise {
		t.Errorf("got %q, a request made before the window opened", got)
	}
}
