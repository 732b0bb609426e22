package proxy

import (
	"slices"
	"sync"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/profile"
)

// lessonBook holds what the gateways have taught.
type lessonBook struct {
	mu      sync.Mutex
	lessons []profile.Lesson
}

func (b *lessonBook) replace(lessons []profile.Lesson) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lessons = slices.Clone(lessons)
}

// add reports whether the lesson is new.
func (b *lessonBook) add(lesson profile.Lesson) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lessons = slices.DeleteFunc(b.lessons, func(old profile.Lesson) bool { return time.Now().After(old.Expires) })
	if slices.ContainsFunc(b.lessons, func(old profile.Lesson) bool { return sameLesson(old, lesson) }) {
		return false
	}
	b.lessons = append(b.lessons, lesson)
	return true
}

func (b *lessonBook) about(g *gateway.Gateway, modelID string) (found []profile.Lesson) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, lesson := range b.lessons {
		if lesson.Gateway == g.Name && lesson.URL == g.URL && (lesson.Model == "" || lesson.Model == modelID) && time.Now().Before(lesson.Expires) {
			found = append(found, lesson)
		}
	}
	return found
}

func sameLesson(a, b profile.Lesson) bool {
	return a.Gateway == b.Gateway && a.URL == b.URL && a.Model == b.Model && a.Flag == b.Flag && a.Value == b.Value
}

// lesson gives a hint its scope and life. Those that cost the user something expire soonest.
func (d *dialogue) lesson(t *target, h hint, cause *conv.Error) profile.Lesson {
	lesson := profile.Lesson{Gateway: t.gateway.Name, URL: t.gateway.URL, Model: t.model.ID, Flag: h.flag, Value: h.value, Reason: clip(describe(cause), longestNote)}
	life := 24 * time.Hour
	switch h.flag {
	case profile.WireFlag, profile.CompactFlag:
		lesson.Model = ""
	case "structured_output", "drop_signatures", "no_images":
		life = time.Hour
	}
	if h.value == "none" && h.flag == "structured_output" {
		life = 10 * time.Minute
	}
	lesson.Expires = time.Now().Add(life).Truncate(time.Second)
	return lesson
}

func (d *dialogue) learn(lesson profile.Lesson) {
	if d.server.memory.lessons.add(lesson) && d.server.Learn != nil {
		d.server.Learn(lesson)
	}
}
