package store

import (
	"slices"
	"time"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/profile"
)

// maxLessons bounds the file; the oldest go first.
const maxLessons = 2000

func (st *Store) lessonFile() datafile.Cache[[]profile.Lesson] {
	return datafile.Cache[[]profile.Lesson]{Path: st.Home.Path("lessons.json"), Version: 1}
}

func unexpired(lessons []profile.Lesson) []profile.Lesson {
	return slices.DeleteFunc(lessons, func(l profile.Lesson) bool { return time.Now().After(l.Expires) })
}

// withLessons returns old and fresh together, without those that fresh overrules.
func withLessons(old, fresh []profile.Lesson) []profile.Lesson {
	all := slices.Clone(old)
	for _, lesson := range fresh {
		isList := slices.ContainsFunc(profile.Fields(), func(f profile.Field) bool { return f.Name == lesson.Flag && f.Kind == profile.List })
		all = append(slices.DeleteFunc(all, func(l profile.Lesson) bool {
			return l.Gateway == lesson.Gateway && l.URL == lesson.URL && l.Model == lesson.Model && l.Flag == lesson.Flag && (!isList || l.Value == lesson.Value)
		}), lesson)
	}
	all = unexpired(all)
	return all[max(0, len(all)-maxLessons):]
}

// SaveLessons adds lessons to the stored ones.
func (st *Store) SaveLessons(fresh []profile.Lesson) error {
	if len(fresh) == 0 {
		return nil
	}
	return st.lessonFile().Update(func(stored *[]profile.Lesson) { *stored = withLessons(*stored, fresh) })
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
