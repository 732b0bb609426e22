package profile

import (
	"slices"
	"time"
)

// These flags of a Lesson are not in Profile. WireFlag remembers which wire a URL serves,
// CompactFlag whether it serves /responses/compact, and WindowFlag a model's real context window.
const (
	WindowFlag  = "context_window"
	WireFlag    = "wire"
	CompactFlag = "compact"
)

// Lesson is a flag learned from a gateway's refusal. For a list flag, Value is
// one more member of the list.
type Lesson struct {
	Gateway string    `json:"gateway"`
	URL     string    `json:"url"`
	Model   string    `json:"model,omitzero"` // empty: every model at URL
	Flag    string    `json:"flag"`
	Value   string    `json:"value"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"`
}

// mostLessons bounds what is kept. The oldest go first.
const mostLessons = 2000

// MergeLessons returns old and fresh together, without those that have expired or that a fresh one overrules.
func MergeLessons(old []Lesson, fresh ...Lesson) []Lesson {
	all := slices.Clone(old)
	for _, lesson := range fresh {
		all = append(slices.DeleteFunc(all, lesson.overrules), lesson)
	}
	all = slices.DeleteFunc(all, func(lesson Lesson) bool { return time.Now().After(lesson.Expires) })
	return all[max(0, len(all)-mostLessons):]
}

func (l Lesson) overrules(old Lesson) bool {
	if old.Gateway != l.Gateway || old.URL != l.URL || old.Model != l.Model || old.Flag != l.Flag {
		return false
	}
	field, _ := findField(l.Flag)
	return field.Kind != List || old.Value == l.Value
}
