package window

import (
	"cmp"
	"slices"

	"patchbay/proxy/profile"
	"patchbay/ui/window/kit"
)

// drawLessons lists the learned flags that belong on a page, each with a way to forget it.
func (w *window) drawLessons(slot *kit.Slot, belongs func(profile.Lesson) bool) {
	lessons := slices.DeleteFunc(slices.Clone(w.state.Lessons), func(l profile.Lesson) bool { return !belongs(l) })
	forget := func(match func(profile.Lesson) bool) func() {
		return func() {
			w.act("Forgotten", plain(func() error {
				_, err := w.app.Forget(match)
				return err
			}))
		}
	}
	slot.Draw(func() kit.Object {
		if len(lessons) == 0 {
			return nil
		}
		var rows []kit.Object
		for _, lesson := range lessons[:min(len(lessons), 50)] {
			title := kit.Row(8, kit.Code(lesson.Flag+" = "+lesson.Value), kit.NewBadge("Learned", kit.Good))
			detail := joined(cmp.Or(lesson.Model, "Every model"), "until "+lesson.Expires.Local().Format("Jan 2")) + "\n" + lesson.Reason
			rows = append(rows, kit.Row(12, kit.Grow(kit.Lines(title, detail)), kit.Secondary("Forget", forget(func(l profile.Lesson) bool {
				l.Expires = lesson.Expires
				return l == lesson
			}))))
		}
		return kit.Section("Learned from refusals", kit.List(rows...), kit.Link("Forget all", forget(belongs)))
	}, lessons)
}
