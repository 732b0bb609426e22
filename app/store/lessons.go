package store

import (
	"slices"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/profile"
)

func (st *Store) lessonFile() datafile.Cache[[]profile.Lesson] {
	return datafile.Cache[[]profile.Lesson]{Path: st.Home.Path("lessons.json"), Version: 1}
}

func unexpired(lessons []profile.Lesson) []profile.Lesson {
	return slices.DeleteFunc(lessons, func(l profile.Lesson) bool { return time.Now().After(l.Expires) })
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
