package keychain

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// call is a keychain operation in progress. None can be cancelled, so callers
// stop waiting instead.
type call struct {
	started time.Time
	limit   time.Duration
	done    chan struct{}

	// Set before done closes.
	ended time.Time
	item  Item
	err   error
}

// oneAtATime makes a locked keychain raise one prompt, not one for each gateway.
var oneAtATime sync.Mutex

func start(limit time.Duration, operation func() (Item, error)) *call {
	c := &call{started: time.Now(), limit: limit, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		c.item, c.err = operation()
		c.ended = time.Now()
	}()
	return c
}

func (c *call) finished() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *call) failedBefore(ago time.Duration) bool {
	return c.finished() && c.err != nil && time.Since(c.ended) > ago
}

func (c *call) wait(ctx context.Context) (Item, error) {
	if c.finished() {
		return c.item, c.err
	}
	select {
	case <-c.done:
		return c.item, c.err
	case <-ctx.Done():
		return Item{}, ctx.Err()
	case <-time.After(c.limit - time.Since(c.started)):
		return Item{}, unusable(fmt.Errorf("the keychain did not answer within %s; it may be locked, so unlock it and try again", c.limit))
	}
}
