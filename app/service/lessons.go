package service

import (
	"slices"
	"sync"

	"patchbay/proxy/profile"
)

// lessonQueue holds lessons until the disk has taken them. The zero value is
// ready, and safe for concurrent use.
type lessonQueue struct {
	mu      sync.Mutex
	unsaved []profile.Lesson
}

func (q *lessonQueue) add(lesson profile.Lesson) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unsaved = append(q.unsaved, lesson)
}

// withUnsaved calls use while no lesson can be added, so that use misses none.
func (q *lessonQueue) withUnsaved(use func([]profile.Lesson)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	use(q.unsaved)
}

// flush keeps the lessons if save fails. Only one goroutine may call it at a time.
func (q *lessonQueue) flush(save func([]profile.Lesson) error) error {
	q.mu.Lock()
	saving := slices.Clone(q.unsaved)
	q.mu.Unlock()
	if err := save(saving); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unsaved = q.unsaved[len(saving):]
	return nil
}
