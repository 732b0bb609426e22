package service

import (
	"sync"

	"patchbay/app/internal/watch"
)

// notifier tells the tray and every follower that something may have changed.
// Signals that a receiver has not yet taken count as one.
type notifier struct {
	own       chan struct{} // for the receiver in this process
	followers sync.Map      // The keys are the followers' channels.
}

func newNotifier() *notifier { return &notifier{own: make(chan struct{}, 1)} }

func (n *notifier) subscribe() (changed <-chan struct{}, unsubscribe func()) {
	signals := make(chan struct{}, 1)
	n.followers.Store(signals, nil)
	return signals, func() { n.followers.Delete(signals) }
}

func (n *notifier) notify() {
	watch.Signal(n.own)
	for follower := range n.followers.Range {
		watch.Signal(follower.(chan struct{}))
	}
}
