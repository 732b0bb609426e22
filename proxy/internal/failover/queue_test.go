package failover

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/health"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/record"
)

const waitLimit = 5 * time.Minute

// world is one model that is down until a time, on a fake clock.
type world struct {
	board    health.Board
	start    time.Time
	downFor  time.Duration
	failure  conv.Error
	attempts atomic.Int64
}

func newWorld(downFor time.Duration, failure conv.Error) *world {
	return &world{start: time.Now(), downFor: downFor, failure: failure}
}

// request follows the queue as the proxy's loop does, and returns when and how it ended.
func (w *world) request(caller route.Caller) (time.Duration, *conv.Error) {
	model := &catalog.Model{Slug: "acme/coder", Gateway: "acme"}
	queue, plan := NewQueue(&w.board, caller, waitLimit), route.Plan{Primary: model, Models: []*catalog.Model{model}}
	for {
		changed := w.board.Changed()
		choice := queue.Next(plan)
		switch {
		case choice.GiveUp != nil:
			return time.Since(w.start), choice.GiveUp
		case choice.Wait != nil:
			select {
			case <-changed:
			case <-time.After(time.Until(choice.Wait.Until)):
			}
			continue
		}
		w.attempts.Add(1)
		began := time.Now()
		time.Sleep(100 * time.Millisecond)
		if began.Sub(w.start) >= w.downFor {
			w.board.Worked(model, began)
			return time.Since(w.start), nil
		}
		w.board.Failed(model, began, &w.failure)
		queue.Failed(model, &w.failure, w.failure.Fault != record.Quota)
	}
}

func TestHowLongARequestWaits(t *testing.T) {
	const never = 24 * time.Hour
	turn, outage := route.Caller{IsCodex: true, Role: record.Turn}, conv.Error{Fault: record.Outage, Message: "Down."}
	named := func(wait time.Duration) conv.Error { return conv.Error{Fault: record.RateLimit, RetryAfter: wait} }
	for name, test := range map[string]struct {
		caller           route.Caller
		downFor          time.Duration
		failure          conv.Error
		earliest, latest time.Duration
		mostAttempts     int64
		ending           string
	}{
		"an outage of a minute":     {turn, time.Minute, outage, time.Minute, 71 * time.Second, 13, "answered"},
		"a named wait":              {turn, time.Second, named(30 * time.Second), 30 * time.Second, 31 * time.Second, 2, "answered"},
		"an outage past the limit":  {turn, never, outage, waitLimit, waitLimit + time.Second, 45, "final"},
		"a named wait past it":      {turn, never, named(time.Hour), 0, time.Second, 1, "final"},
		"spent credit":              {turn, never, conv.Error{Fault: record.Quota}, 0, time.Second, 1, "final"},
		"a review":                  {route.Caller{IsCodex: true, Role: record.Guardian}, never, outage, time.Minute, 61 * time.Second, 13, "final"},
		"a title":                   {route.Caller{IsCodex: true, Role: record.Title}, never, outage, 0, time.Second, 1, "may be retried"},
		"a client other than Codex": {route.Caller{Role: record.Turn}, never, outage, 0, time.Second, 1, "may be retried"},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(test.downFor, test.failure)
			took, failure := w.request(test.caller)
			ending := "answered"
			if failure != nil {
				ending = map[bool]string{true: "final", false: "may be retried"}[failure.Final]
			}
			if took < test.earliest || took > test.latest || w.attempts.Load() > test.mostAttempts || ending != test.ending {
				t.Errorf("%s: %s after %s and %d attempts", name, ending, took, w.attempts.Load())
			}
			if took >= waitLimit && !strings.Contains(failure.Message, "wait_limit") {
				t.Errorf("%s: the message is %q", name, failure.Message)
			}
		})
	}
}

func TestTwentySubAgentsMakeNoStorm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(2*time.Minute, conv.Error{Fault: record.Outage})
		var agents sync.WaitGroup
		for range 20 {
			agents.Go(func() {
				if took, failure := w.request(route.Caller{IsCodex: true, Role: record.SubAgent}); failure != nil || took > 131*time.Second {
					t.Errorf("ended after %s with %v", took, failure)
				}
			})
		}
		agents.Wait()
		// Each asks once before anything is known, and once when all is well again.
		if inBetween := w.attempts.Load() - 2*20; inBetween > 20 {
			t.Errorf("%d attempts during the outage", inBetween)
		}
	})
}

func TestModelRestsBrieflyAndLongerWhileItKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var board health.Board
		model := &catalog.Model{Slug: "acme/coder", Gateway: "acme"}
		for _, rest := range []time.Duration{10 * time.Second, 20 * time.Second, 40 * time.Second, time.Minute, time.Minute} {
			board.Failed(model, time.Now(), &conv.Error{Fault: record.Outage})
			time.Sleep(rest - time.Millisecond)
			before := board.Resting()[model.Slug]
			time.Sleep(time.Millisecond)
			if !before || board.Resting()[model.Slug] {
				t.Errorf("the rest was not %s", rest)
			}
		}
		board.Failed(model, time.Now(), &conv.Error{Fault: record.Quota, RetryAfter: 3 * time.Hour})
		time.Sleep(2 * time.Hour)
		if !board.Resting()[model.Slug] {
			t.Error("a spent quota was asked before its reset")
		}
	})
}

func TestNewSettingsGiveAnotherChanceOnlyToAHeldRequest(t *testing.T) {
	model := &catalog.Model{Slug: "acme/coder", Gateway: "acme"}
	plan := route.Plan{Primary: model, Models: []*catalog.Model{model}}
	for _, isHeld := range []bool{true, false} {
		queue := NewQueue(&health.Board{}, route.Caller{IsCodex: isHeld, Role: record.Turn}, waitLimit)
		queue.Failed(model, &conv.Error{Fault: record.Outage}, false)
		queue.Reconsider()
		if triedAgain := queue.Next(plan).Model != nil; triedAgain != isHeld {
			t.Errorf("held is %t, but tried again is %t", isHeld, triedAgain)
		}
	}
}
