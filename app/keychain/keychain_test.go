package keychain

import (
	_ "embed"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/zalando/go-keyring"

	"patchbay/app/remedy"
)

//go:embed testdata/item-v1.json
var version1 string

func reading(get func() (string, error)) *Keychain {
	k := New("")
	k.get = func(string, string) (string, error) { return get() }
	return k
}

func TestReadsVersion1Once(t *testing.T) {
	var reads atomic.Int32
	k := reading(func() (string, error) { reads.Add(1); return version1, nil })
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			got, err := k.Get(t.Context(), "id")
			if diff := cmp.Diff(Item{1, "https://example.com", "planted", map[string]string{"X-Token": "t"}}, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
	all.Wait()
	if reads.Load() != 1 {
		t.Errorf("read %d times", reads.Load())
	}
}

func TestUnusableItemIsNeverQuoted(t *testing.T) {
	for text, want := range map[string]string{"planted": "another program", `{"version":2,"key":"planted"}`: "newer Patchbay"} {
		_, err := reading(func() (string, error) { return text, nil }).Get(t.Context(), "id")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "planted") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenPromptMeetsDeadlineAndLateAnswerCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		prompts := 0
		k := reading(func() (string, error) { prompts++; time.Sleep(time.Minute); return version1, nil })
		began := time.Now()
		for range 3 {
			if _, err := k.Get(t.Context(), "id"); remedy.Of(err).Action != remedy.UseKeyVariable {
				t.Errorf("got %v, want the way out", err)
			}
		}
		if waited := time.Since(began); waited != Deadline {
			t.Errorf("waited %s", waited)
		}
		time.Sleep(time.Minute)
		if item, err := k.Get(t.Context(), "id"); item.Key != "planted" || prompts != 1 {
			t.Errorf("after unlocking: %v, %d prompts", err, prompts)
		}
	})
}

func TestFailedReadIsTriedAgainLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		locked := errors.New("failed to unlock correct collection")
		k := reading(func() (string, error) { return version1, locked })
		_, first := k.Get(t.Context(), "id")
		locked = nil
		_, soon := k.Get(t.Context(), "id")
		time.Sleep(2 * retryAfter)
		_, later := k.Get(t.Context(), "id")
		if first == nil || !strings.Contains(first.Error(), "unlock it") || soon == nil || later != nil {
			t.Errorf("first %v, soon %v, later %v", first, soon, later)
		}
	})
}

func TestHomesKeepTheirOwnKeys(t *testing.T) {
	keyring.MockInit()
	one, other := t.TempDir(), t.TempDir()
	id, err := New(one).Add(t.Context(), "work", Item{Key: "one"})
	otherID, otherErr := New(other).Add(t.Context(), "work", Item{Key: "other"})
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	if New(other).Remove(t.Context(), id) == nil {
		t.Error("a home removed another's key")
	}
	if err := New(other).Remove(t.Context(), otherID); err != nil {
		t.Error(err)
	}
	if _, err := New(other).Get(t.Context(), otherID); !errors.Is(err, ErrMissing) {
		t.Errorf("removed key: %v", err)
	}
	if item, err := New(one).Get(t.Context(), id); item.Key != "one" {
		t.Errorf("got %q, %v", item.Key, err)
	}
}
