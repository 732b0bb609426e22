package service

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"patchbay/app/settings"
	"patchbay/app/store"
)

func TestModelDataIsFetchedDailyOnlyIfAsked(t *testing.T) {
	var fetches atomic.Int32
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		fmt.Fprint(w, `[{"id":"deepseek","models":[{"id":"deepseek-v9","context_window":2000000}]}]`)
	}))
	defer mirror.Close()
	files := store.New(settings.Home(t.TempDir()))
	wantFetches := func(update string, want int32) {
		t.Helper()
		err := files.Home.Update(func(s *settings.Settings) error {
			s.ModelData = settings.ModelData{Update: update, URL: mirror.URL}
			return nil
		})
		updater := &modelDataUpdater{store: files, log: slog.New(slog.DiscardHandler)}
		updater.startIfDue(t.Context(), files.State().Settings)
		updater.wait()
		if got := fetches.Load(); err != nil || got != want {
			t.Fatalf("with update = %q there were %d fetches, want %d; %v", update, got, want, err)
		}
	}
	wantFetches("", 0)
	wantFetches("daily", 1)
	wantFetches("daily", 1)
	if err := os.Chtimes(files.Home.Path("model-data.json"), time.Time{}, time.Now().Add(-25*time.Hour)); err != nil {
		t.Fatal(err)
	}
	wantFetches("daily", 2)
	wantFetches("daily", 2)
}
