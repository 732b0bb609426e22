package service

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestMemoryGoesBackOnlyAfterAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var releases atomic.Int32
		m := newMemoryReleaser(func() { releases.Add(1) })
		defer m.stop()
		after := func(wait time.Duration, want int32, when string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got := releases.Load(); got != want {
				t.Fatalf("%s: %d releases, want %d", when, got, want)
			}
		}
		after(5*time.Second, 1, "after the start")
		m.requestBegan()
		m.requestBegan()
		m.requestEnded()
		m.afterHousekeeping()
		after(time.Hour, 1, "during a stream")
		for range 20 {
			m.requestEnded()
			m.afterHousekeeping()
			after(30*time.Second, 1, "between the requests of a task")
			m.requestBegan()
		}
		m.requestEnded()
		after(time.Hour, 2, "after a pause")
	})
}
