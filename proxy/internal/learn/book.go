// Package learn turns a gateway's refusal into a change of profile, tries it, and
// keeps it as a lesson once it has been seen to help.
package learn

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/journal"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// Book holds what the gateways have taught. It is safe for concurrent use.
type Book struct {
	// OnLearn gets each new lesson, unless it is nil.
	OnLearn func(profile.Lesson)

	mu      sync.Mutex
	lessons []profile.Lesson
}

// Replace makes the book hold exactly these lessons.
func (b *Book) Replace(lessons []profile.Lesson) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lessons = slices.Clone(lessons)
}

// About returns the lessons that are in force for a model.
func (b *Book) About(g *gateway.Gateway, modelID string) (found []profile.Lesson) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, lesson := range b.lessons {
		if lesson.Gateway == g.Name && lesson.URL == g.URL && (lesson.Model == "" || lesson.Model == modelID) && time.Now().Before(lesson.Expires) {
			found = append(found, lesson)
		}
	}
	return found
}

// LearnWindow remembers the context window that an overflow has shown.
func (b *Book) LearnWindow(t *upstream.Target, request *conv.Request, tokens int, cause *conv.Error) {
	b.add(newLesson(t, request, hint{profile.WindowFlag, strconv.Itoa(tokens)}, cause))
}

// LearnNoCompactEndpoint remembers that a gateway does not serve /responses/compact.
func (b *Book) LearnNoCompactEndpoint(t *upstream.Target, request *conv.Request, cause *conv.Error) {
	b.add(newLesson(t, request, hint{profile.CompactFlag, "false"}, cause))
}

func (b *Book) add(lesson profile.Lesson) {
	b.mu.Lock()
	isNew := !slices.ContainsFunc(b.lessons, func(old profile.Lesson) bool { return sameLesson(old, lesson) && time.Now().Before(old.Expires) })
	if isNew {
		b.lessons = profile.MergeLessons(b.lessons, lesson)
	}
	b.mu.Unlock()
	if isNew && b.OnLearn != nil {
		b.OnLearn(lesson)
	}
}

func sameLesson(a, b profile.Lesson) bool {
	return a.Gateway == b.Gateway && a.URL == b.URL && a.Model == b.Model && a.Flag == b.Flag && a.Value == b.Value
}

// newLesson gives a hint its scope and its life. Those that cost the user something expire soonest.
// Lessons are stored, so the reason leaves out what the refusal quotes of the request.
func newLesson(t *upstream.Target, request *conv.Request, h hint, refusal *conv.Error) profile.Lesson {
	cause := *refusal
	cause.Message = journal.WithoutQuotes(cause.Message, request)
	lesson := profile.Lesson{
		Gateway: t.Gateway.Name, URL: t.Gateway.URL, Model: t.Model.ID,
		Flag: h.flag, Value: h.value, Reason: conv.Clip(cause.WithStatus(), conv.LongestName),
	}
	life := 24 * time.Hour
	switch h.flag {
	case profile.CompactFlag:
		lesson.Model = ""
	case "structured_output", "drop_signatures", "no_images":
		life = time.Hour
	}
	if preset := t.Gateway.Preset; h.flag == profile.WindowFlag && preset != nil && preset.Local {
		life = time.Hour // The user may restart their server with a larger window.
	}
	// The user may add credit at any time.
	if h == noStructuredOutput || cause.Fault == record.Quota {
		life = 10 * time.Minute
	}
	lesson.Expires = time.Now().Add(life).Truncate(time.Second)
	return lesson
}
