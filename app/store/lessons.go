package store

import (
	"slices"
	"strconv"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/app/settings"
	"patchbay/proxy/profile"
)

func (st *Store) lessonFile() datafile.Cache[[]profile.Lesson] {
	return datafile.Cache[[]profile.Lesson]{Path: st.Home.Path("lessons.json"), Version: 1}
}

func unexpired(lessons []profile.Lesson) []profile.Lesson {
	return slices.DeleteFunc(lessons, func(l profile.Lesson) bool { return time.Now().After(l.Expires) })
}

// learnedWindows returns, by model id, the context windows that a gateway's overflows have shown.
func learnedWindows(lessons []profile.Lesson, g *settings.Gateway) map[string]int {
	windows := map[string]int{}
	for _, lesson := range lessons {
		if lesson.Flag == profile.WindowFlag && lesson.Gateway == g.Name && lesson.URL == g.URL {
			windows[lesson.Model], _ = strconv.Atoi(lesson.Value) // A damaged lesson is ignored.
		}
	}
	return windows
}

// SaveLessons adds lessons to the stored ones.
func (st *Store) SaveLessons(fresh []profile.Lesson) error {
	if len(fresh) == 0 {
		return nil
	}
	return st.lessonFile().Update(func(stored *[]profile.Lesson) { *stored = profile.MergeLessons(*stored, fresh...) })
}

// Forget drops the learned flags that match, and returns how many there were.
func (st *Store) Forget(match func(profile.Lesson) bool) (count int, err error) {
	err = st.lessonFile().Update(func(stored *[]profile.Lesson) {
		live := unexpired(*stored)
		*stored = slices.DeleteFunc(live, match)
		count = len(live) - len(*stored)
	})
	return count, err
}
