package window

import (
	"cmp"
	"slices"

	"patchbay/app/store"
	"patchbay/proxy/profile"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
)

// lessonList shows what was learned from refusals, with a way to forget each lesson.
type lessonList struct {
	store *store.Store
	data  *snapshot
	work  *worker
	view  *kit.Slot
}

// update lists the lessons that belong on the page.
func (list *lessonList) update(belongs func(profile.Lesson) bool) {
	lessons := slices.DeleteFunc(slices.Clone(list.data.state.Lessons), func(l profile.Lesson) bool { return !belongs(l) })
	forget := func(match func(profile.Lesson) bool) func() {
		return func() {
			list.work.saveAndReport(i18n.T("Forgotten"), plain(func() error {
				_, err := list.store.Forget(match)
				return err
			}))
		}
	}
	list.view.Draw(func() kit.Object {
		if len(lessons) == 0 {
			return nil
		}
		var rows []kit.Object
		for _, lesson := range lessons[:min(len(lessons), 50)] {
			title := kit.Row(8, kit.Code(lesson.Flag+" = "+lesson.Value), kit.NewBadge(i18n.T("Learned"), kit.Good))
			detail := joined(cmp.Or(lesson.Model, i18n.T("Every model")), i18n.T("until %s", dayText(lesson.Expires))) + "\n" + lesson.Reason
			rows = append(rows, kit.Row(12, kit.Grow(kit.Lines(title, detail)), kit.Secondary(i18n.T("Forget"), forget(func(l profile.Lesson) bool {
				l.Expires = lesson.Expires
				return l == lesson
			}))))
		}
		return kit.Section(i18n.T("Learned from refusals"), kit.List(rows...), kit.NewLink(i18n.T("Forget all"), forget(belongs)))
	}, lessons)
}
